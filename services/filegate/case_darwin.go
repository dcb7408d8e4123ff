package filegate

type exactFolders struct{}

// CheckCase accepts any folder, since the gate decides the spelling that the disk has.
func CheckCase(string) error { return nil }

func (g *Gate) checkCase(string) error { return nil }

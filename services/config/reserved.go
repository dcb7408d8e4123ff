package config

// Reserved says whether the box sets a variable itself, or refuses it because it loads code.
func Reserved(name string) bool { return variableProblem(name) != "" }

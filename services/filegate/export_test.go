package filegate

import "testing"

// SetMaxTree lowers the limit on a tree for one test.
func SetMaxTree(t *testing.T, limit int) {
	previous := maxTree
	maxTree = limit
	t.Cleanup(func() { maxTree = previous })
}

package syntax

import "strings"

// Op is the kind of a Node.
type Op uint8

// Conditions.
const (
	And      Op = iota // Args
	Not                // Args[0]
	Formerly           // Window, Args[0]
	Previous           // Window, Args[0]
	Since              // Window, Args[0] since Args[1]
	Exists             // Decls[0], Args[0]
	Tp                 // Args[0] is a Var
	Match              // the action Name::"Text", Kind, Fields
	Compare            // Args[0] Name Args[1]
)

// Terms.
const (
	Count    Op = iota + Compare + 1 // Decls, Args[0]
	Sum                              // Decls, Args[0]; Args[1] is the Var that is summed
	Arith                            // Args[0] Name Args[1]
	Entity                           // Name::"Text"
	Decimal                          // Text
	Int                              // Int
	String                           // Text
	Bool                             // Int is 0 or 1
	Array                            // Args
	Request                          // Path, which starts with context, principal or resource
	Wildcard                         //
	Var                              // Name
	Like                             // Path holds the text between the wildcards; only as a field's pattern
)

// Windows, and what expansion removes.
const (
	Span  Op = iota + Like + 1 // Int seconds
	Run                        // since the run began
	call                       // Name, Args
	param                      // Name, Fields to append
	fresh                      // Name
)

// Node is a condition, a term or a window of a temporal block. Expansion shares nodes, so a change to
// one may show in several places.
type Node struct {
	Op     Op
	At     Pos
	Name   string
	Text   string
	Kind   string
	Int    int64
	Path   []string
	Window *Node
	Decls  []Decl
	Fields []Field
	Args   []*Node

	// Shorthand is set on a whole block that begins with the call of one, to the name as written.
	Shorthand string

	size int // of the expanded tree
}

// Decl declares a variable.
type Decl struct {
	Var  *Node
	Type string
}

// Field is one pattern of a match.
type Field struct {
	At    Pos
	Path  []string
	Value *Node
}

// IsCondition tells a condition from a term.
func (n *Node) IsCondition() bool { return n.Op <= Compare }

// IsAggregate reports whether n is a count or a sum.
func (n *Node) IsAggregate() bool { return n.Op == Count || n.Op == Sum }

// Written is a variable's name without the suffix that keeps a macro's variables apart.
func (n *Node) Written() string {
	name, _, _ := strings.Cut(n.Name, "#")
	return name
}

// Walk visits n and everything beneath it, skipping what lies beneath a node for which visit is false.
func (n *Node) Walk(visit func(*Node) bool) {
	if !visit(n) {
		return
	}
	if n.Window != nil {
		n.Window.Walk(visit)
	}
	for _, decl := range n.Decls {
		decl.Var.Walk(visit)
	}
	for _, field := range n.Fields {
		field.Value.Walk(visit)
	}
	for _, arg := range n.Args {
		arg.Walk(visit)
	}
}

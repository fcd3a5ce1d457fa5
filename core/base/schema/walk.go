package schema

import (
	"fmt"
	"maps"
	"slices"
)

// visit calls f for a schema and each schema within it, innermost first.
func visit(value any, depth int, f func(object) error) error {
	if depth > maxDepth {
		return fmt.Errorf("it nests deeper than the limit of %d", maxDepth)
	}
	for _, child := range children(value) {
		if err := visit(child, depth+1, f); err != nil {
			return err
		}
	}
	if node, ok := value.(object); ok {
		return f(node)
	}
	return nil
}

// children returns the schemas, and lists of them, that a schema or list holds.
func children(value any) []any {
	node, _ := value.(object)
	found, _ := value.([]any)
	for keyword, child := range node {
		switch shapeOf(keyword) {
		case namedSchemas:
			named, _ := child.(object)
			found = slices.AppendSeq(found, maps.Values(named))
		case aSchema, aSchemaList:
			found = append(found, child)
		}
	}
	return found
}

// checkType catches a misspelt type, which no value could ever satisfy.
func checkType(node object) error {
	known := []any{"object", "array", "string", "number", "integer", "boolean", "null"}
	for _, name := range leaves(nil, node["type"]) {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%q is not a JSON Schema type; use one of %v", fmt.Sprint(name), known)
		}
	}
	return nil
}

// leaves appends every string and number in a decoded JSON value, member names included.
func leaves(found []any, value any) []any {
	switch value := value.(type) {
	case string, float64, int64, uint64:
		found = append(found, value)
	case []any:
		for _, element := range value {
			found = leaves(found, element)
		}
	case object:
		for name, member := range value {
			found = leaves(append(found, name), member)
		}
	}
	return found
}

// nestsDeeper reports whether a decoded JSON value has more than some levels.
func nestsDeeper(value any, levels int) bool {
	inner, _ := value.([]any)
	if members, ok := value.(object); ok {
		inner = slices.Collect(maps.Values(members))
	}
	return levels < 0 || slices.ContainsFunc(inner, func(v any) bool { return nestsDeeper(v, levels-1) })
}

package document

import (
	"fmt"
	"math"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// oldBools are the words that YAML 1.1, and so kubectl, also reads as booleans.
var oldBools = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

func (r *Reader) value(node *yaml.Node, depth int, aliased bool) (any, error) {
	if depth > MaxDepth {
		return nil, TooDeep(node.Line)
	}
	if aliased {
		r.aliased++
		r.aliasedBytes += len(node.Value)
		if r.aliased > MaxAliased || r.aliasedBytes > MaxBytes {
			return nil, Errorf(node.Line, "alias expansion is %w of %d values or %d MiB", ErrLimit, MaxAliased, MaxBytes>>20)
		}
	}
	switch node.Kind {
	case yaml.AliasNode:
		return r.value(node.Alias, depth, true)
	case yaml.MappingNode:
		return r.mapping(node, depth, aliased)
	case yaml.SequenceNode:
		list := make([]any, len(node.Content))
		for i, element := range node.Content {
			var err error
			if list[i], err = r.value(element, depth+1, aliased); err != nil {
				return nil, err
			}
		}
		return list, nil
	}
	return scalar(node)
}

func (r *Reader) mapping(node *yaml.Node, depth int, aliased bool) (any, error) {
	fields := make(map[string]any, len(node.Content)/2)
	var merged []any
	for i := 0; i < len(node.Content); i += 2 {
		keyNode := node.Content[i]
		if Resolve(keyNode).Kind != yaml.ScalarNode {
			return nil, Errorf(keyNode.Line, "a key is a map or a list: is this a template with {{ }} left in it?")
		}
		key, err := r.value(keyNode, depth, aliased)
		if err != nil {
			return nil, err
		}
		value, err := r.value(node.Content[i+1], depth+1, aliased)
		if err != nil {
			return nil, err
		}
		if keyNode.Tag == "!!merge" {
			if list, isList := value.([]any); isList {
				merged = append(merged, list...)
			} else {
				merged = append(merged, value)
			}
			continue
		}
		name, isString := key.(string)
		if key == nil {
			return nil, Errorf(keyNode.Line, "a key is null")
		} else if !isString {
			name = fmt.Sprint(key)
		}
		if _, twice := fields[name]; twice {
			return nil, Errorf(keyNode.Line, "the key %.60q appears twice", name)
		}
		fields[name] = value
	}
	for _, source := range merged {
		inherited, isMap := source.(map[string]any)
		if !isMap {
			return nil, Errorf(node.Line, "<< takes a map or a list of maps")
		}
		for name, value := range inherited {
			if _, own := fields[name]; !own {
				fields[name] = value
			}
		}
	}
	return fields, nil
}

func scalar(node *yaml.Node) (any, error) {
	switch node.ShortTag() {
	case "!!null":
		return nil, nil
	case "!!int":
		if n, err := strconv.ParseInt(node.Value, 0, 64); err == nil {
			return n, nil
		}
	case "!!bool", "!!float", "!!binary":
	default:
		if b, isBool := oldBools[node.Value]; isBool && node.Style == 0 {
			return b, nil
		}
		return node.Value, nil
	}
	var value any
	if node.Decode(&value) != nil {
		return nil, Errorf(node.Line, "the value does not fit its tag %s", node.ShortTag())
	}
	switch n := value.(type) {
	case int:
		return int64(n), nil
	case uint64:
		return float64(n), nil
	case float64:
		if math.IsNaN(n) || math.IsInf(n, 0) {
			return nil, Errorf(node.Line, "JSON has no such number: put it in quotes")
		}
		if n == math.Trunc(n) && math.Abs(n) < 1<<63 {
			return int64(n), nil
		}
	}
	return value, nil
}

// Copy returns a deep copy of a value. Unlike Kubernetes' own, it takes the
// int and []string that Go code is apt to put in a map.
func Copy[T any](value T) T {
	var copied any
	switch v := any(value).(type) {
	case map[string]any:
		copied = copyMap(v)
	case map[string]string:
		copied = copyMap(v)
	case []any:
		copied = copyList(v)
	case []string:
		copied = copyList(v)
	case []map[string]any:
		copied = copyList(v)
	default:
		return value
	}
	return copied.(T)
}

func copyMap[T any](fields map[string]T) map[string]T {
	if fields == nil {
		return nil
	}
	copied := make(map[string]T, len(fields))
	for key, value := range fields {
		copied[key] = Copy(value)
	}
	return copied
}

func copyList[T any](list []T) []T {
	if list == nil {
		return nil
	}
	copied := make([]T, len(list))
	for i, element := range list {
		copied[i] = Copy(element)
	}
	return copied
}

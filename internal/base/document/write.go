package document

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// Write prints node as one YAML document.
func Write(node *yaml.Node) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(node); err != nil {
		return nil, err
	}
	err := encoder.Close()
	return out.Bytes(), err
}

// keyRank orders keys as people write them. The others rank 0 and go by name.
var keyRank = map[string]int{"apiVersion": -5, "kind": -4, "name": -3, "namespace": -2, "metadata": -1, "status": 1}

// NodeOf returns the YAML for a value that JSON can hold.
func NodeOf(value any) (*yaml.Node, error) {
	switch v := value.(type) {
	case string:
		return String(v), nil
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}, nil
	case bool, int, int64, uint64:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(v)}, nil
	case float64:
		text, err := json.Marshal(v)
		return &yaml.Node{Kind: yaml.ScalarNode, Value: string(text)}, err
	case []any:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		for _, element := range v {
			child, err := NodeOf(element)
			if err != nil {
				return nil, err
			}
			node.Content = append(node.Content, child)
		}
		return node, nil
	case map[string]any:
		node := &yaml.Node{Kind: yaml.MappingNode}
		for _, key := range slices.SortedFunc(maps.Keys(v), func(a, b string) int {
			return cmp.Or(keyRank[a]-keyRank[b], cmp.Compare(a, b))
		}) {
			child, err := NodeOf(v[key])
			if err != nil {
				return nil, err
			}
			node.Content = append(node.Content, String(key), child)
		}
		return node, nil
	}
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	plain, err := Value(string(text))
	if err != nil {
		return nil, err
	}
	return NodeOf(plain)
}

// String returns the YAML for s, in a style that reads back as s.
func String(s string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ToValidUTF8(s, "\uFFFD")}
	isBool := slices.Contains([]string{"y", "yes", "on", "n", "no", "off"}, strings.ToLower(s)) // in YAML 1.1, and so to kubectl
	_, notNumber := strconv.ParseFloat(strings.ReplaceAll(s, ":", ""), 64)                      // YAML 1.1 counts in sixties too
	unprintable := strings.ContainsFunc(s, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) })
	// The encoder writes a wrong header for a block that starts with white space.
	if isBool || notNumber == nil || unprintable || s == "<<" || s == "=" || strings.TrimLeft(s, " \t\n") != s {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

package document

import (
	"encoding/json"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseJSON reads a stream of JSON values. The YAML parser would refuse some,
// such as those with surrogate pairs.
func parseJSON(text string, line int) ([]*yaml.Node, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	open := []*yaml.Node{{}}
	for offset := 0; len(open) > 1 || strings.TrimLeft(text[offset:], " \t\n") != ""; {
		token, err := decoder.Token()
		end := int(decoder.InputOffset())
		line += strings.Count(text[offset:end], "\n")
		offset = end
		if err != nil {
			return nil, Errorf(line, "not valid JSON: check the commas, quotes and brackets")
		}
		if token == json.Delim('}') || token == json.Delim(']') {
			open = open[:len(open)-1]
			continue
		}
		node := &yaml.Node{Kind: yaml.ScalarNode, Line: line}
		parent := open[len(open)-1]
		parent.Content = append(parent.Content, node)
		switch token := token.(type) {
		case json.Delim:
			node.Kind = yaml.MappingNode
			if token == '[' {
				node.Kind = yaml.SequenceNode
			}
			open = append(open, node)
		case string:
			node.Value, node.Style = token, yaml.DoubleQuotedStyle
		case nil:
			node.Value = "null"
		default:
			node.Value = fmt.Sprint(token)
		}
		if len(open) > MaxDepth+1 {
			return nil, TooDeep(line)
		}
		if len(open[0].Content) > MaxDocuments {
			return nil, TooMany(line)
		}
	}
	return open[0].Content, nil
}

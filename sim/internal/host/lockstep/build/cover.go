package build

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/settle/settle/internal/base/coverage"
)

// The tables that go tool cover appends to a file: each block's lines and columns, and its number of statements.
var (
	blockPlace = regexp.MustCompile(`(?m)^\t\t(\d+), (\d+), (0x[0-9a-f]+), // \[\d+\]$`)
	blockSize  = regexp.MustCompile(`(?m)^\t\t(\d+), // \d+$`)
)

// addCounters instruments the operator's own module, but for generated files. The go command's -cover cannot, since it does not read an overlay.
// It returns the file for Program.Blocks.
func (o *overlay) addCounters(main *pkg, all map[string]*pkg) (string, error) {
	// Going through the go command for each file would take ten times as long.
	tool, err := o.run(io.Discard, "tool", "-n", "cover")
	if err != nil {
		return "", err
	}
	var blocks []coverage.Block
	for _, importPath := range slices.Sorted(maps.Keys(all)) {
		p := all[importPath]
		if p.Module == nil || p.Module.Path != main.Module.Path {
			continue
		}
		for i, name := range p.GoFiles {
			more, err := o.addCountersTo(strings.TrimSpace(string(tool)), filepath.Join(p.Dir, name), path.Join(importPath, name), fmt.Sprint("settleCounters", i), len(blocks))
			if err != nil {
				return "", err
			}
			blocks = append(blocks, more...)
		}
	}
	table, _ := json.Marshal(blocks) // plain data always encodes
	return o.cache.store(string(table))
}

// counted is the table that StartCounting last read.
var counted string

// StartCounting tells package coverage of p's blocks, if it has counters.
func (p Program) StartCounting() error {
	building.Lock()
	defer building.Unlock()
	if p.Blocks == "" || p.Blocks == counted {
		return nil
	}
	var blocks []coverage.Block
	table, err := os.ReadFile(p.Blocks)
	if err == nil {
		err = json.Unmarshal(table, &blocks)
	}
	coverage.Start(blocks)
	counted = p.Blocks
	return err
}

// addCountersTo takes the file's name in profiles, and the number of its first block.
func (o *overlay) addCountersTo(tool, file, name, variable string, first int) (blocks []coverage.Block, _ error) {
	// The compiler has more to say about a file that does not parse.
	if head, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ParseComments|parser.SkipObjectResolution); err != nil || ast.IsGenerated(head) {
		return nil, nil
	}
	out, err := exec.Command(tool, "-mode=set", "-var="+variable, file).Output()
	if err != nil {
		return nil, fmt.Errorf("adding counters to %s: %w", file, err)
	}
	_, text, _ := strings.Cut(string(out), "\n") // a line directive, which -trimpath would miss
	files := token.NewFileSet()
	syntax, err := parser.ParseFile(files, file, text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	tables := text[strings.LastIndex(text, "\nvar "+variable):]
	sizes := blockSize.FindAllStringSubmatch(tables, -1)
	for i, place := range blockPlace.FindAllStringSubmatch(tables, -1) {
		line, columns := number(place[1]), number(place[3])
		b := coverage.Block{Place: fmt.Sprintf("%s:%d.%d,%s.%d", name, line, columns&0xffff, place[2], columns>>16), Statements: number(sizes[i][1])}
		if function := functionAt(files, syntax, line); function != "" {
			b.Function = path.Dir(name) + "." + function
		}
		blocks = append(blocks, b)
	}
	clause := files.Position(syntax.Name.End()).Offset
	o.files[file] = fmt.Sprintf("%s; import settleAgent %q%s\nfunc init() { settleAgent.Count(%d, %s.Count[:]) }\n", text[:clause], agentPath, text[clause:], first, variable)
	return blocks, nil
}

func number(digits string) int {
	n, _ := strconv.ParseInt(digits, 0, 64) // a pattern has matched them
	return int(n)
}

func functionAt(files *token.FileSet, syntax *ast.File, line int) string {
	for _, declaration := range syntax.Decls {
		f, is := declaration.(*ast.FuncDecl)
		switch {
		case !is || line < files.Position(f.Pos()).Line || line > files.Position(f.End()).Line:
		case f.Recv != nil:
			return strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*") + "." + f.Name.Name
		default:
			return f.Name.Name
		}
	}
	return ""
}

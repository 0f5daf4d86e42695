package generate

import (
	"encoding/base64"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"pgregory.net/rapid"
)

var (
	replicaName = regexp.MustCompile(`^(replicas|replicaCount|instances)$`)
	countName   = regexp.MustCompile(`(?i)(replicas|instances|members|nodes|shards|count|^size|^number)$`)
	celLiteral  = regexp.MustCompile(`self(?:\.(\w+))?\s*(?:==|in)\s*(\[[^\]]*\]|'[^']*'|"[^"]*")`)
	quoted      = regexp.MustCompile(`['"]([^'"]*)['"]`)

	durations   = words("30s 1m 5m")
	sizes       = words("1Gi 2Gi 5Gi")
	hosts       = words("a.example.com b.example.com")
	urls        = words("https://a.example.com/app https://b.example.com/app")
	timestamps  = words("2040-01-01T00:00:00Z 2041-06-01T12:00:00Z")
	directories = words("/data/a /data/b")
	plainWords  = words("alpha beta gamma delta omega")
)

var stringsByFormat = map[string][]any{
	"date-time": timestamps, "datetime": timestamps, "date": words("2040-01-01 2041-06-01"),
	"duration": durations, "uri": urls, "hostname": hosts, "ipv4": addresses,
	"ipv6": words("2001:db8::1 2001:db8::2"), "cidr": words("192.0.2.0/24 198.51.100.0/24"),
	"email": words("a@example.com b@example.com"), "mac": words("02:00:00:00:00:01 02:00:00:00:00:02"),
	"uuid": words("123e4567-e89b-42d3-a456-426614174000 123e4567-e89b-42d3-a456-426614174001"),
	"byte": values(base64.StdEncoding.EncodeToString([]byte("alpha")), base64.StdEncoding.EncodeToString([]byte("beta"))),
}

type byName struct {
	name   *regexp.Regexp
	values []any
}

func ending(names string, values []any) byName {
	return byName{regexp.MustCompile(`(?i)(` + names + `)$`), values}
}

// The first entry that matches a field's name gives its values.
var (
	stringsByName = []byName{
		ending("pullPolicy", words("Always IfNotPresent")),
		ending("images?|imageName", images),
		ending("serviceType", coreValues["ServiceSpec.type"]),
		ending("topologyKey|domainKeys", topologyKeys),
		ending("accessModes?", coreValues["accessModes"]),
		ending("schedule|cron|periodically", values("0 * * * *", "30 2 * * *")),
		ending("timeout|interval|duration|delay|period|ttl", durations),
		ending("urls?|uri|endpoint", urls),
		ending("hosts?|hostnames?|server|domain|dnsNames", hosts),
		ending("cidrs?|ranges", stringsByFormat["cidr"]),
		ending("^ips?|addresses|address", addresses),
		ending("email|recipient|^from|^to", stringsByFormat["email"]),
		ending("size|storage|memory|capacity", sizes),
		ending("cpu", words("100m 500m 1")),
		ending("pointers", words("/metadata/labels /metadata/annotations")),
		ending("path|dir|directory", directories),
		ending("files?", words("extra.yaml more.yaml")),
		ending("version|^tag", words("1.2.3 1.3.0 2.0.0")),
		ending("logLevel|^level", words("info debug warning")),
		ending("time", timestamps),
		ending("args|flags", coreValues["Container.args"]),
		ending("selector", words("tier=alpha tier=beta")),
		ending("^key", supportKeys),
		ending("description|comment|message", values("First draft", "Second draft")),
	}
	numbersByName = []byName{
		ending("nodePort", values(30011, 30022, 30033, 30044, 30055, 30066)),
		ending("port", portNumbers),
		ending("maxUnavailable", values(1, 2, "100%")),
		ending("maxSurge", values(1, 2, "50%")),
		ending("minAvailable", values(1, "50%")),
		ending("partition", values(0, 1, 2)),
		ending("uid|gid|user|group", values(1000, 1001)),
		ending("percent|percentage|utilization", values(50, 80)),
		ending("seconds|timeout|interval|delay|period", values(10, 30, 60)),
	}
)

// guess works out a scalar's plausible values. Matching caches examples by pattern.
func (n *node) guess(matching map[string][]any) {
	if n.shape != scalarShape {
		return
	}
	n.literals = n.ruleLiterals()
	if n.schema.Type == "string" {
		n.refers = n.referent()
		n.required = n.required || n.refers != "" && n.name == "name"
	}
	var enum []any
	for _, e := range n.limits.Enum {
		enum = append(enum, e.Object)
	}
	known := n.knownValues()
	sources := [][]any{known, enum, n.literals, n.hintedValues()}
	if n.key == "" && n.schema.Type == "string" && enum == nil && n.crdDefault() != nil && n.crdDefault() != "" {
		// Such a string is most often an enum that the schema does not declare.
		n.rarity = focusOnly
		sources = slices.Insert(sources, 3, append(slices.Clone(n.seen), n.crdDefault()))
	}
	for _, source := range sources {
		if n.guesses = n.allowed(source); len(n.guesses) > 0 {
			return
		}
	}
	n.vague = n.key == "" && !n.isIdentity()
	if n.pattern != nil && matching[n.limits.Pattern] == nil {
		matching[n.limits.Pattern] = examplesOf(n.limits.Pattern)
	}
	for _, source := range [][]any{plainWords, slices.Concat(durations, sizes, hosts, urls, words("7d 30d v1.2.3 1 2")), matching[n.limits.Pattern], n.padded()} {
		if n.guesses = n.allowed(source); len(n.guesses) > 0 {
			return
		}
	}
}

func (n *node) knownValues() []any {
	switch {
	case n.refers != "":
		return supportNames[n.refers]
	case n.key == "":
		return nil
	case coreValues[n.key] != nil:
		return coreValues[n.key]
	}
	return coreValues[n.name]
}

func (n *node) hintedValues() []any {
	switch {
	case n.schema.Type == "boolean":
		return values(true, true, false)
	case n.quantity && strings.Contains(strings.ToLower(n.name), "cpu"):
		return words("100m 500m 1")
	case n.quantity:
		return sizes
	case n.schema.Type != "string":
		return n.numbers()
	case stringsByFormat[n.limits.Format] != nil:
		return stringsByFormat[n.limits.Format]
	case n.key != "" && n.name != "key" && n.key != "Container.image":
		return nil
	}
	return lookUp(stringsByName, n.name)
}

func lookUp(table []byName, name string) []any {
	for _, entry := range table {
		if entry.name.MatchString(name) {
			return entry.values
		}
	}
	return nil
}

func (n *node) numbers() []any {
	var near []any
	for _, v := range append([]any{n.crdDefault()}, n.seen...) {
		if i, ok := v.(int64); ok && i > 4 && i < math.MaxInt32/2 {
			near = append(near, i, i+1, i*2)
		}
	}
	sources := [][]any{lookUp(numbersByName, n.name), near, values(1, 2, 3)}
	if n.replicas || countName.MatchString(n.name) {
		sources = [][]any{values(1, 2, 3, 4, 1, 2, 3, 2)}
	} else if n.schema.Type == "number" {
		sources = [][]any{values(0.25, 0.5, 1.5, 2)}
	}
	unit := 1.0
	if n.limits.MultipleOf != nil {
		unit = *n.limits.MultipleOf
	}
	for _, bound := range []*float64{n.limits.Minimum, n.limits.Maximum, new(unit * 2)} {
		if bound == nil {
			continue
		}
		var around []any
		for i := -2.0; i <= 2; i++ {
			if v := (math.Round(*bound/unit) + i) * unit; v == math.Trunc(v) {
				around = append(around, int64(v))
			} else {
				around = append(around, v)
			}
		}
		sources = append(sources, around)
	}
	for _, source := range sources {
		if allowed := n.allowed(source); len(allowed) > 0 {
			return allowed
		}
	}
	return nil
}

// allowed keeps the choices that have the node's type and lie within its limits.
func (n *node) allowed(choices []any) []any {
	return slices.DeleteFunc(slices.Clone(choices), func(v any) bool { return !n.allows(v) })
}

func (n *node) allows(v any) bool {
	l, kind := n.limits, n.schema.Type
	inEnum := len(l.Enum) == 0
	for _, e := range l.Enum {
		inEnum = inEnum || equal(e.Object, v)
	}
	var number float64
	switch v := v.(type) {
	case string:
		length := int64(len([]rune(v)))
		return inEnum && (kind == "string" || kind == "") && (n.pattern == nil || n.pattern.MatchString(v)) &&
			(l.MinLength == nil || length >= *l.MinLength) && (l.MaxLength == nil || length <= *l.MaxLength)
	case bool:
		return inEnum && kind == "boolean"
	case int64:
		number = float64(v)
	case float64:
		number, inEnum = v, inEnum && kind == "number"
	}
	return inEnum && kind != "string" && kind != "boolean" &&
		(l.Minimum == nil || number > *l.Minimum || number == *l.Minimum && !l.ExclusiveMinimum) &&
		(l.Maximum == nil || number < *l.Maximum || number == *l.Maximum && !l.ExclusiveMaximum) &&
		(l.MultipleOf == nil || math.Mod(number, *l.MultipleOf) == 0)
}

// padded returns strings of the least length that the schema allows.
func (n *node) padded() []any {
	length := 1
	if n.limits.MinLength != nil {
		length = int(min(max(*n.limits.MinLength, 1), 4096))
	}
	return values(strings.Repeat("a", length), strings.Repeat("b", length))
}

// ruleLiterals finds the strings that CEL rules on n or its parent compare it with.
func (n *node) ruleLiterals() (literals []any) {
	for field, holder := range []*node{n, n.parent} {
		for _, rule := range holder.schema.XValidations {
			for _, m := range celLiteral.FindAllStringSubmatch(rule.Rule, -1) {
				if m[1] != []string{"", n.name}[field] {
					continue
				}
				for _, literal := range quoted.FindAllStringSubmatch(m[2], -1) {
					literals = append(literals, literal[1])
				}
			}
		}
	}
	return literals
}

// examplesOf returns short, printable strings that match a pattern.
func examplesOf(pattern string) (examples []any) {
	// rapid panics on a pattern for which it finds no match; there are then no more examples.
	defer func() { _ = recover() }()
	matching := rapid.StringMatching(pattern)
	for seed := 0; seed < 64 && len(examples) < 12; seed++ {
		text := matching.Example(seed)
		odd := strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsPrint(r) })
		if text != "" && len(text) < 80 && !odd && !contains(examples, text) {
			examples = append(examples, text)
		}
	}
	return examples
}

package generate

import (
	"encoding/base64"
	"strings"
)

// isRevisable reports whether o is a Secret or ConfigMap that may be edited.
func isRevisable(o object) bool {
	return o["apiVersion"] == "v1" && (o["kind"] == "Secret" || o["kind"] == "ConfigMap") && o["immutable"] != true
}

// revision changes each value of o that can be changed without knowing its format. If there is none, it adds a key.
func revision(o object) Edit {
	now := clone(o)
	for _, field := range []string{"data", "stringData"} {
		encoded := o["kind"] == "Secret" && field == "data"
		data := asObject(now[field])
		for key, value := range data {
			text := asString(value)
			if encoded {
				decoded, _ := base64.StdEncoding.DecodeString(text) // the server reports a bad one
				text = string(decoded)
			}
			if text = revised(text, o["kind"] == "Secret"); text != "" && encoded {
				data[key] = supportData("Secret", text)
			} else if text != "" {
				data[key] = text
			}
		}
	}
	if equal(o, now) {
		if now["data"] == nil {
			now["data"] = object{}
		}
		asObject(now["data"])["extra"] = supportData(asString(o["kind"]), "revised")
	}
	return Edit{Object: wrap(now), Op: "change", Paths: differences(o, now, nil)}
}

// revised returns another value, or "". A new secret holds nothing of the old one.
func revised(text string, secret bool) string {
	switch structured := strings.ContainsAny(strings.TrimSpace(text), "\n{<"); {
	case secret && (structured || strings.Contains(text, "://")):
		return ""
	case secret:
		return "rotated-value"
	case strings.IndexAny(text, "{[<") == 0:
		return text + "\n"
	case strings.Contains(text, "\n"):
		return strings.TrimSuffix(text, "\n") + "\n# revised\n"
	case versionNumber.MatchString(text):
		return nextVersion(text, 1)
	case text == "true" || text == "false":
		return map[string]string{"true": "false", "false": "true"}[text]
	}
	return text + "-revised"
}

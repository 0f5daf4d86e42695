package embedded

import (
	"net/http"
	"strings"

	"k8s.io/utils/lru"

	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/internal/call"
	"github.com/settle/settle/sim/server/internal/stored"
)

const (
	definitionsPath       = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/"
	rememberedDefinitions = 64
)

// rememberDefinitions repeats the answer to reading a CRD for as long as that stays as it is, across runs.
// Operators read theirs at each start, and decoding a large one takes as long as a whole run. It belongs behind authorization.
func (s *apiServer) rememberDefinitions(next http.Handler) http.Handler {
	answers := lru.New(rememberedDefinitions)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, isDefinition := strings.CutPrefix(r.URL.Path, definitionsPath)
		if query := r.URL.Query(); !isDefinition || r.Method != http.MethodGet || strings.Contains(name, "/") || query.Has("watch") || query.Has("resourceVersion") {
			next.ServeHTTP(w, r)
			return
		}
		type key struct {
			uri, accept string
			revision    int64
		}
		k := key{r.URL.RequestURI(), r.Header.Get("Accept"), s.revisionOf(stored.CRDPrefix + name)}
		answer, known := answers.Get(k)
		// A table shows an age.
		if !known || strings.Contains(k.accept, "as=Table") {
			answer = call.Record(next, r)
			answers.Add(k, answer)
		}
		call.Write(w, answer.(server.Response))
	})
}

package embedded

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"k8s.io/utils/lru"

	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/internal/call"
	"github.com/settle/settle/sim/server/internal/install"
	"github.com/settle/settle/sim/server/internal/stored"
)

const rememberedDefinitions, rememberedLists = 64, 4

// definitionsKey is a request, and the revision of what it reads.
type definitionsKey struct {
	uri, accept string
	revision    int64
}

// rememberDefinitions repeats the answer to reading or listing CRDs for as long as they stay as they are, across runs.
// Operators read theirs at each start, and decoding a large one takes as long as a whole run. It belongs behind authorization.
func (s *apiServer) rememberDefinitions(next http.Handler) http.Handler {
	definitions, lists := lru.New(rememberedDefinitions), lru.New(rememberedLists)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		rest, isDefinition := strings.CutPrefix(r.URL.Path, install.CRDPath)
		if !isDefinition || !readsLatest(r) {
			next.ServeHTTP(w, r)
			return
		}
		key := definitionsKey{uri: r.URL.RequestURI(), accept: r.Header.Get("Accept")}
		switch name := strings.TrimPrefix(rest, "/"); {
		case name == "":
			key.revision = s.ledger.crdWrites.Load()
			call.Write(w, s.listDefinitions(lists, key, func() server.Response { return call.Record(next, r) }))
		case strings.Contains(name, "/"):
			next.ServeHTTP(w, r)
		default:
			key.revision = s.revisionOf(stored.CRDPrefix + name)
			answer, known := definitions.Get(key)
			if !known {
				answer = call.Record(next, r)
				definitions.Add(key, answer)
			}
			call.Write(w, answer.(server.Response))
		}
	})
}

// readsLatest is false also for a table, which shows an age.
func readsLatest(r *http.Request) bool {
	query := r.URL.Query()
	return r.Method == http.MethodGet && !query.Has("watch") && !query.Has("continue") &&
		slices.Contains([]string{"", "0"}, query.Get("resourceVersion")) && !strings.Contains(r.Header.Get("Accept"), "as=Table")
}

// listDefinitions remembers a whole list in JSON around its own resourceVersion, which grows with any write.
func (s *apiServer) listDefinitions(lists *lru.Cache, key definitionsKey, list func() server.Response) server.Response {
	type parts struct {
		header     http.Header
		head, tail []byte
	}
	version := fmt.Appendf(nil, `"metadata":{"resourceVersion":"%d"},"items":`, s.store.Revision())
	if known, ok := lists.Get(key); ok {
		p := known.(parts)
		return server.Response{Code: http.StatusOK, Header: p.header, Body: slices.Concat(p.head, version, p.tail)}
	}
	answer := list()
	if head, tail, found := bytes.Cut(answer.Body, version); found {
		lists.Add(key, parts{answer.Header, head, tail})
	}
	return answer
}

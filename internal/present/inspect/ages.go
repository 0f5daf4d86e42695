package inspect

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"
)

type answer struct {
	code   int
	header http.Header
	body   []byte
}

func (h *hold) read(r *http.Request) answer {
	recorded := httptest.NewRecorder()
	h.api.ServeHTTP(recorded, r)
	recorded.Header().Del("Content-Length")
	return answer{recorded.Code, recorded.Header(), withAges(recorded.Body.Bytes(), h.now)}
}

func (a answer) writeTo(w http.ResponseWriter) {
	maps.Copy(w.Header(), a.header)
	w.WriteHeader(a.code)
	_, _ = w.Write(a.body) // the client may be gone
}

// withAges gives a Table the ages by the virtual clock. By the real one, every object lies in the future.
func withAges(body []byte, now time.Time) []byte {
	var table metav1.Table
	if json.Unmarshal(body, &table) != nil || table.Kind != "Table" {
		return body
	}
	column := slices.IndexFunc(table.ColumnDefinitions, func(c metav1.TableColumnDefinition) bool { return c.Name == "Age" || c.Name == "Last Seen" })
	for _, row := range table.Rows {
		var o metav1.PartialObjectMetadata
		if column >= 0 && column < len(row.Cells) && json.Unmarshal(row.Object.Raw, &o) == nil {
			row.Cells[column] = duration.HumanDuration(now.Sub(o.CreationTimestamp.Time))
		}
	}
	body, _ = json.Marshal(table) // it was just decoded
	return body
}

package embedded_test

import (
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/settle/settle/sim/server/embedded"
)

func ExampleNew() {
	env := &envtest.Environment{CRDDirectoryPaths: []string{"testdata/widgets.yaml"}}
	api := embedded.New(env)

	crds, err := api.CRDs()
	if err != nil {
		panic(err)
	}
	fmt.Println(api.Name(), crds[0].Name)
	// Output: embedded widgets.example.com
}

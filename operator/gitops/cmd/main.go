// This program runs the gitops reference operator.
package main

import (
	"github.com/settle/settle/operator/gitops"
	"github.com/settle/settle/operator/gitops/api/v1alpha1"
	"github.com/settle/settle/operator/internal/program"
)

func main() {
	program.Operator{Name: "gitops", Defects: gitops.Defects(), AddToScheme: v1alpha1.AddToScheme, Setup: gitops.Setup}.Main()
}

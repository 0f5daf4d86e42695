// This program runs the rbg reference operator.
package main

import (
	"github.com/settle/settle/operator/internal/program"
	"github.com/settle/settle/operator/rbg"
	"github.com/settle/settle/operator/rbg/api/v1alpha1"
)

func main() {
	program.Operator{Name: "rbg", Defects: rbg.Defects(), AddToScheme: v1alpha1.AddToScheme, Setup: rbg.Setup, Previous: rbg.SetupPrevious}.Main()
}

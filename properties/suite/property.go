package suite

// Property names something that holds of a correct operator.
type Property string

// The properties. [Property.Meaning] explains each.
const (
	Converges     Property = "converges"
	Rollout       Property = "rollout"
	Valid         Property = "valid"
	Fresh         Property = "fresh"
	Recovers      Property = "recovers"
	Heals         Property = "heals"
	CleansUp      Property = "cleans-up"
	KeepsData     Property = "keeps-data"
	Available     Property = "available"
	Independent   Property = "independent"
	Upgrade       Property = "upgrade"
	Deterministic Property = "deterministic"
	NoPanic       Property = "no-panic"
	Permitted     Property = "permitted"
	Expect        Property = "expect"
	Quiet         Property = "quiet"
	IgnoredField  Property = "ignored-field"
)

var meanings = []struct {
	Property
	meaning string
}{
	{Converges, "the operator comes to rest in a bounded number of reconciles, and stays there"},
	{Rollout, "Pods are replaced exactly when their effective spec changed"},
	{Valid, "at rest, nothing that the operator writes is still rejected as invalid"},
	{Fresh, "editing a resource ends like creating the edited one"},
	{Recovers, "after faults stop, the end state is that of the run without them"},
	{Heals, "a child that is deleted or edited comes back"},
	{CleansUp, "deletion finishes and leaves nothing behind"},
	{KeepsData, "faults never make the operator delete a live resource's claims or regenerate its Secrets"},
	{Available, "under faults the operator takes no more Pods down at once than without"},
	{Independent, "two resources each get the children that they would get alone, and leave each other's alone"},
	{Upgrade, "replacing the operator's build rolls nothing"},
	{Deterministic, "the same inputs give the same Pod templates"},
	{NoPanic, "no reconcile panics and the operator does not exit"},
	{Permitted, "the operator's RBAC rules allow its requests"},
	{Expect, "a scenario's expect steps hold"},
	{Quiet, "advisory: a settled operator writes nothing"},
	{IgnoredField, "advisory: an edit changes some child"},
}

// Properties lists the built-in properties.
func Properties() []Property {
	var all []Property
	for _, m := range meanings {
		all = append(all, m.Property)
	}
	return all
}

// Meaning says when p holds. It is empty for a user's invariant.
func (p Property) Meaning() string {
	for _, m := range meanings {
		if m.Property == p {
			return m.meaning
		}
	}
	return ""
}

package properties

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/settle/settle/internal/command/campaign"
)

var (
	casesFlag  = flag.Int("settle.cases", -1, "how many cases to generate; 0 only replays the saved ones")
	seedFlag   = flag.Uint64("settle.seed", 0, "the seed of the generated cases")
	replayFlag = flag.String("settle.replay", "", "replay this `file`, and do nothing else")

	durationFlag = flag.Duration("settle.duration", 0, "run a campaign for this long in each Check")
	workersFlag  = flag.Int("settle.workers", 0, "run a campaign with so many worker processes (default: one for each core)")
	shardFlag    = newShardFlag("settle.shard", "run part `I/N` of a campaign, with I from 0")
	outFlag      = flag.String("settle.out", "", "run a campaign, or resume it, below this `folder`")
	corpusFlag   = flag.String("settle.corpus", "", "run a campaign that starts from the corpus below this `folder`")
	knownFlag    = flag.String("settle.known", "", "run a campaign that the findings listed in this `file` do not fail")
)

func newShardFlag(name, usage string) *campaign.Shard {
	shard := &campaign.Shard{}
	flag.Var(shard, name, usage)
	return shard
}

// readEnvironment gives each flag that was left out the value of its twin, as
// SETTLE_CASES is of -settle.cases. Flags would fail the packages that lack them in go test ./...
var readEnvironment = sync.OnceValue(func() (err error) {
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	for _, name := range []string{"cases", "seed", "duration", "workers", "shard", "out", "corpus", "known"} {
		variable := "SETTLE_" + strings.ToUpper(name)
		if value := os.Getenv(variable); value != "" && !given["settle."+name] {
			if err := flag.Set("settle."+name, value); err != nil {
				return fmt.Errorf("%s=%s: %w", variable, value, err)
			}
		}
	}
	return nil
})

func wantsCampaign() bool {
	return *durationFlag != 0 || *workersFlag != 0 || shardFlag.Count != 0 || *outFlag+*corpusFlag+*knownFlag != ""
}

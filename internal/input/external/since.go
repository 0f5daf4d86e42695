package external

import (
	"errors"
	"fmt"

	"github.com/settle/settle/internal/input/catalogue"
	"github.com/settle/settle/internal/input/revision"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/present/report"
)

// addBaseline gives sub the operator as it was at a git revision: to replay findings on and, unless another is named, to upgrade from.
func (s *settings) addBaseline(sub *subject.Subject, ref string, newServer catalogue.NewServer) (commit string, _ error) {
	if s.Main == "" {
		return "", errors.New("it needs the operator's source: give --main, or main in the settings file")
	}
	main, err := parseMain(s.Main, s.execDir)
	if err != nil {
		return "", err
	}
	then, err := revision.Open(main.Dir, ref)
	if err != nil {
		return "", err
	}
	dir, exists := then.Path(main.Dir)
	if !exists {
		return "", fmt.Errorf("that commit has no folder %s", main.Dir)
	}
	old := *s
	old.past, old.debug = true, nil
	old.Main, old.PreviousMain, old.Previous = report.Command(append([]string{dir}, main.Args...)...), "", ""
	// With today's manifests, a role that has just lost a permission would fail both builds alike.
	old.CRDs, old.Install, old.Samples = pathsAt(then, s.CRDs), pathsAt(then, s.Install), nil
	if sub.Baseline, err = old.load(newServer); err != nil {
		return "", err
	}
	sub.Baseline.Previous = &sub.Baseline.Operator
	if sub.Previous == nil {
		previous := sub.Baseline.Operator
		previous.ServiceAccount = sub.Operator.ServiceAccount // a run has only today's manifests
		sub.Previous = &previous
	}
	return then.Commit, nil
}

// pathsAt keeps today's version of a file that the revision lacks, since it may be generated and not committed.
func pathsAt(then *revision.Revision, paths []string) (old []string) {
	for _, path := range paths {
		if there, exists := then.Path(path); exists {
			path = there
		}
		old = append(old, path)
	}
	return old
}

package judge

func (t *trial) checkUpgrade(s *state) {
	if s.Upgraded {
		t.checkNoPodReplaced(s)
	}
}

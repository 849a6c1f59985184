package report_test

import (
	"testing"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/report"
	"github.com/probesmith/probesmith/internal/syntax/source"
	"github.com/probesmith/probesmith/internal/testkit"
)

func TestALineWithSeveralUnreadThingsIsNamedOnce(t *testing.T) {
	cause := &model.UnreadCause{Summary: "releases"}
	var unread []model.Unread
	for _, line := range []int{4, 4, 4, 5, 6, 7, 7} {
		unread = append(unread, model.Unread{Position: source.Position{File: "a", Line: line}, Cause: cause})
	}
	summary := report.FailBlocking.Summarize(unread)
	testkit.Equal(t, "the message", "not read: releases: a:4, a:5, a:6 and 1 more", summary[0].Message)
}

package web

import (
	"github.com/deepseek/deepseek/core/view/usage"
)

// A report is a dialog of labels and their values.
type report struct {
	Title   string
	Rows    [][2]string
	Aligned bool // its values are in columns
}

func (v *visit) status() (outcome, error) {
	status, err := v.session.Status(v.Context())
	if err != nil {
		return outcome{}, err
	}
	return v.dialog("report", report{Title: v.say("Status and cost"), Rows: status.Rows(v.say, v.place().Folder)})
}

func (v *visit) window() (outcome, error) {
	window := v.session.Window()
	return v.dialog("report", report{window.Heading(v.say), window.Rows(v.say), true})
}

func (v *visit) usage() (outcome, error) { return v.usageOver("") }

func (v *visit) usageOver(period string) (outcome, error) {
	days, err := usage.ParseDays(period)
	if err != nil {
		return outcome{}, err
	}
	used, err := v.session.Usage(v.Context(), days)
	if err != nil {
		return outcome{}, err
	}
	own := [2]string{v.say("This session"), usage.Of(v.session.Snapshot().Spending.Session).Figures(v.say)}
	return v.dialog("report", report{v.say("Usage"), append(used.Rows(usage.Glance, v.say, v.place().Folder), own), true})
}

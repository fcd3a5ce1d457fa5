package dialog

// Plan returns the plan that the first dialog asks about, if it does, and the id of its request.
func (q *Queue) Plan() (id, plan string) {
	if !q.Showing() {
		return "", ""
	}
	return q.dialogs[0].request.ID, q.dialogs[0].plan
}

// Revise puts the user's own version in place of a plan, unless its request has been settled.
func (q *Queue) Revise(id, plan string) {
	if asked, _ := q.Plan(); asked == id {
		q.dialogs[0].plan, q.dialogs[0].revision = plan, plan
		q.Transcript.Markdown(plan)
	}
}

package usage

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/deepseek/deepseek/core/base/phrase"
	"github.com/deepseek/deepseek/core/base/text"
	"github.com/deepseek/deepseek/core/llm"
)

// Glance is how many days, and how many projects, a conversation is shown unless it asks for more.
const Glance = 7

// ParseDays reads how many days the user wants, as [Query] takes it.
func ParseDays(typed string) (int, error) {
	const most = 36_500
	days, err := strconv.Atoi(typed)
	switch {
	case typed == "":
		return Glance, nil
	case typed == "all" || days > most:
		return 0, nil
	case err != nil || days < 1:
		return 0, phrase.Errorf("%q is not a number of days; give one above 0, or all", text.Brief(typed, 40))
	}
	return days, nil
}

// Rows lays the report out as pairs of a label and its figures, with an empty pair after each group.
// It shows at most so many projects. say translates a format and applies it, and path shortens a path.
func (r Report) Rows(projects int, say func(string, ...any) string, path func(string) string) (rows [][2]string) {
	shown := slices.Clone(r.Projects)
	for i := range shown {
		shown[i].Name = path(shown[i].Name)
	}
	if last := projects - 1; len(shown) > projects {
		others := Row{Name: say("%d other projects", len(shown)-last)}
		for _, row := range shown[last:] {
			others.add(row)
		}
		shown = append(shown[:last], others)
	}
	for _, group := range [][]Row{r.Days, shown, r.Models} {
		for _, row := range group {
			rows = append(rows, [2]string{text.Printable(text.Brief(row.Name, 200)), row.Figures(say)})
		}
		if len(group) > 0 {
			rows = append(rows, [2]string{})
		}
	}
	total := say("In all")
	if r.Since != "" {
		total = say("Since %s", r.Since)
	}
	rows = append(rows, [2]string{total, r.Total.Figures(say)})
	if r.Total.Unpriced > 0 {
		rows = append(rows, [2]string{"+", say("requests to models without a price: %d", r.Total.Unpriced)})
	}
	return rows
}

// Figures puts a row on one line, in columns. A + marks a cost that leaves something out.
func (r Row) Figures(say func(format string, args ...any) string) string {
	cost := llm.Dollars(r.USD)
	if r.Unpriced > 0 {
		cost += "+"
	}
	rate := fmt.Sprintf("%3d%%", 100*r.Cached/max(r.Input, 1))
	return say("%s in %s out %s cached  %s", rounded(r.Input), rounded(r.Output), rate, cost)
}

// rounded returns a count in six columns.
func rounded(count int) string {
	scaled := float64(count)
	if scaled < 1000 {
		return fmt.Sprintf("%6d", count)
	}
	units := "kMGT"
	for scaled /= 1000; scaled >= 999.95 && len(units) > 1; scaled /= 1000 {
		units = units[1:]
	}
	return fmt.Sprintf("%5.1f%c", scaled, units[0])
}

package event

import "unicode/utf16"

// A Shadow is history that the model no longer sees. The log keeps it.
type Shadow struct {
	Range Span  `json:"shadowedRange"`
	Seqs  []int `json:"shadowedSeqs"`
	// Tokens is by Harness's rough estimate, since Harness takes it off a total
	// that it has estimated so, and some releases fail if that falls below zero.
	Tokens int `json:"shadowedTokenCount"`
}

// ShadowOf returns the shadow of one or more neighbouring messages of the history.
func ShadowOf(surface ...Event) Shadow {
	shadow := Shadow{Range: Span{Start: surface[0].Seq, End: surface[len(surface)-1].Seq}}
	for _, ev := range surface {
		shadow.Seqs = append(shadow.Seqs, ev.Seq)
		shadow.Tokens += framingTokens + roughTokens(ev.Message().Content)
	}
	return shadow
}

// framingTokens is what the estimate adds for each message and each block.
const framingTokens = 4

// roughTokens leaves out what Harness adds for an image, and for a result's framing, as its releases differ there.
func roughTokens(content Blocks) (tokens int) {
	for _, block := range content {
		switch b := block.(type) {
		case Text:
			tokens += framingTokens + textTokens(b.Text)
		case Reasoning:
			tokens += framingTokens + textTokens(b.Text)
		case ToolCall:
			tokens += framingTokens + textTokens(b.Name) + textTokens(b.Arguments)
		case ToolResult:
			tokens += roughTokens(b.Content)
		}
	}
	return tokens
}

func textTokens(text string) int {
	const unitsPerToken = 4
	units := 0
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return (units + unitsPerToken - 1) / unitsPerToken
}

package llm

import (
	"regexp"
	"strconv"
)

// These read a refusal that is in lower case.
const (
	// aboutImageCount tells a complaint of how many images there are from one of a single image.
	aboutImageCount = `too many (\w+ )?image|(number|count) of (\w+ )?image|image[ _](count|limit)|images? per ` +
		`|(^|\s)\d+ (input )?(images|image\(s\))|(at most|only|up to|than) (1|one|a single) image`
	// looseNumber is a number that is no index, as in messages[5] or messages.5.content.
	looseNumber = `(?:^|[\s(=:])(\d+|one image|single image)\b`
)

// capImages learns from a refusal how many images a request may hold, so that
// the oldest make room. It reports false if the refusal is not about their
// number, or fewer cannot be sent.
func (t *transcript) capImages(refusal string) bool {
	sent := t.seen - t.skipped
	if sent < 2 || !regexp.MustCompile(aboutImageCount).MatchString(refusal) {
		return false
	}
	// Of the numbers that it gives, the cap is the largest that the request was over.
	most := -1
	for _, match := range regexp.MustCompile(looseNumber).FindAllStringSubmatch(refusal, -1) {
		n, err := strconv.Atoi(match[1])
		if err != nil { // It is a word.
			n = 1
		}
		if n < sent {
			most = max(most, n)
		}
	}
	switch fresh := len(images(t.unanswered())); {
	case most == 0:
		return false
	case most > 0:
	case t.imageCap == 0 && fresh > 0 && fresh <= sent/2:
		most = sent - fresh // So many were taken the last time.
	default:
		most = (sent + 1) / 3
	}
	t.imageCap, t.messages = most, nil
	return true
}

package llm

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/deepseek/deepseek/core/event"
)

// A request may hold 48 MiB and 600 images. Past these bounds, which leave room
// for base64 and text, the oldest images are left out. That costs the cache,
// so they go a large batch at a time.
const (
	maxImageBytes, imageBytesBatch = 32 << 20, 8 << 20
	maxImages, imageBatches        = 500, 5
)

// Estimates of size, on the high side: an overestimate only trims max_tokens.
const (
	bytesPerToken  = 3
	tokensPerImage = 1024
)

// Tokens estimates the size of some content, on the high side.
func Tokens(content event.Blocks) (tokens int) {
	const framing = 12
	for _, block := range content {
		switch tokens += framing; b := block.(type) {
		case event.Text:
			tokens += len(b.Text) / bytesPerToken
		case event.Reasoning:
			tokens += len(b.Text) / bytesPerToken
		case event.ToolCall:
			tokens += framing + len(b.Arguments)/bytesPerToken
		case event.ToolResult:
			tokens += Tokens(b.Content)
		case event.Image:
			tokens += tokensPerImage
		}
	}
	return tokens
}

// A transcript is a history in a codec's encoding. Each message is encoded
// once, so a step costs only what is new in it.
type transcript struct {
	codec Codec
	load  func(event.Attachment) ([]byte, error)

	refused map[string]bool // ids of the images that the API would not take
	// imageCap is how many images the API takes in a request, once it has refused more.
	imageCap int

	repairer
	messages   []*event.Message // those encoded so far
	encoded    []byte
	sighted    bool // whether they were encoded for a model that takes images
	skipped    int  // how many of the oldest images are left out
	seen       int  // images met so far
	admitted   int  // bytes of image in the latest update
	imageBytes int  // room that images take in encoded, less their weight in tokens
	repeated   int  // bytes of encoded that the model does not read
}

// update encodes what history adds. It starts over, and reports so, if history
// does not extend what it has.
func (t *transcript) update(history []*event.Message, sighted bool) (restarted bool) {
	skip := imagesToSkip(images(history), cmp.Or(t.imageCap, maxImages))
	extends := len(history) >= len(t.messages) && slices.Equal(history[:len(t.messages)], t.messages)
	if t.messages == nil || !extends || sighted != t.sighted || skip != t.skipped {
		*t = transcript{
			codec: t.codec, load: t.load, refused: t.refused, imageCap: t.imageCap, sighted: sighted,
			skipped: skip,
		}
		t.repairer = repairer{callIDs: map[string]bool{}, picture: t.admit}
		restarted = true
	}
	t.admitted = 0
	entries := t.repair(history[len(t.messages):])
	t.encoded = slices.Grow(t.encoded, t.admitted*7/4) // Base64, and the quarter that the encoder wants spare; else it doubles.
	for _, entry := range entries {
		var repeated int
		t.encoded, repeated = t.codec.Append(t.encoded, entry)
		t.repeated += repeated
	}
	t.messages = history
	return restarted
}

func (t *transcript) tokens() int {
	return (len(t.encoded) - t.imageBytes - t.repeated) / bytesPerToken
}

func (t *transcript) admit(image event.Attachment) (Picture, error) {
	t.seen++
	switch {
	case !t.sighted:
		return Picture{}, errors.New("this model does not take images")
	case t.refused[image.ID]:
		return Picture{}, errors.New("the API refused it")
	case t.seen <= t.skipped:
		return Picture{}, errors.New("newer images needed the room")
	}
	data, err := t.load(image)
	if err != nil {
		return Picture{}, errors.New("its file is missing or damaged")
	}
	t.admitted += len(data)
	t.imageBytes += len(data)*4/3 - tokensPerImage*bytesPerToken
	return Picture{image.MediaType, data}, nil
}

// refuseImages leaves out the images that the API has yet to accept or, if
// there are none, all. It reports whether that changes anything.
func (t *transcript) refuseImages() bool {
	for _, suspects := range [][]*event.Message{t.unanswered(), t.messages} {
		before := len(t.refused)
		for _, image := range images(suspects) {
			t.refused[image.ID] = true
		}
		if len(t.refused) > before {
			t.messages = nil
			return true
		}
	}
	return false
}

// unanswered returns the messages since the last reply.
func (t *transcript) unanswered() []*event.Message {
	first := len(t.messages)
	for first > 0 && t.messages[first-1].Role != event.RoleAssistant {
		first--
	}
	return t.messages[first:]
}

// forgetRefusals has the next update offer every image again.
func (t *transcript) forgetRefusals() {
	t.imageCap = 0
	if len(t.refused) > 0 {
		clear(t.refused)
		t.messages = nil
	}
}

func imagesToSkip(all []event.Attachment, most int) int {
	roundUp := func(excess, batch int) int { return (max(excess, 0) + batch - 1) / batch * batch }
	total := 0
	for _, image := range all {
		total += image.Bytes
	}
	skip := 0
	for excess := roundUp(total-maxImageBytes, imageBytesBatch); excess > 0 && skip < len(all); skip++ {
		excess -= all[skip].Bytes
	}
	return max(skip, roundUp(len(all)-most, max(most/imageBatches, 1)))
}

// AppendJSON appends the encoding of a codec's own wire type, which cannot fail.
func AppendJSON(dst []byte, v any) []byte {
	out := bytes.NewBuffer(dst)
	if err := json.MarshalWrite(out, v, event.Lenient()); err != nil {
		panic(err)
	}
	return out.Bytes()
}

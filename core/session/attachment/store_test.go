package attachment_test

import (
	"bytes"
	"errors"
	"image"
	"image/jpeg"
	"image/png"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/deepseek/deepseek/core/event"
	"github.com/deepseek/deepseek/core/session/attachment"
)

func admit(t *testing.T, store *attachment.Store, source []byte, room int) (note string, parts []event.Image) {
	t.Helper()
	candidate, err := store.Admit(bytes.NewReader(source), "name", room)
	if err != nil {
		t.Fatal(err)
	}
	blocks, err := store.Put(candidate)
	if err != nil {
		t.Fatal(err)
	}
	return candidate.Note(), event.All[event.Image](blocks)
}

func TestSlicesCoverATallImageInOrder(t *testing.T) {
	store := &attachment.Store{Limits: attachment.DefaultLimits()}
	store.Side = 80
	for height := 121; height <= 256; height += 9 {
		tall := image.NewGray(image.Rect(0, 0, 1, height))
		for y := range tall.Pix {
			tall.Pix[y] = byte(y)
		}
		var source bytes.Buffer
		if err := png.Encode(&source, tall); err != nil {
			t.Fatal(err)
		}
		note, parts := admit(t, store, source.Bytes(), 20)
		var rows []byte
		for _, part := range parts {
			data, _ := store.Load(part.Attachment)
			slice, err := png.Decode(bytes.NewReader(data))
			if err != nil || part.Attachment.Height > store.Side {
				t.Fatalf("a slice of %d rows is %+v, %v", height, part, err)
			}
			rows = rows[:max(len(rows)-2, 0)] // the overlap
			for y := range part.Attachment.Height {
				grey, _, _, _ := slice.At(0, y).RGBA()
				rows = append(rows, byte(grey))
			}
		}
		if !bytes.Equal(rows, tall.Pix) || !strings.Contains(note, "slices") {
			t.Errorf("%d rows became %v, with the note %q", height, rows, note)
		}
	}
}

func TestOversizeImagesAreReduced(t *testing.T) {
	noise := image.NewGray(image.Rect(0, 0, 400, 200))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	var lossless, photo bytes.Buffer
	if png.Encode(&lossless, noise) != nil || jpeg.Encode(&photo, noise, nil) != nil {
		t.Fatal("cannot encode")
	}
	const quarterTurn = "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	sideways := slices.Concat(photo.Bytes()[:2], []byte(quarterTurn), photo.Bytes()[2:])

	for name, tt := range map[string]struct {
		source      []byte
		side, bytes int
		want        event.Attachment
	}{
		"bad extra": {slices.Concat(lossless.Bytes()[:33], []byte("\x00\x00\x00\x01iCCPx\x00\x00\x00\x00"), lossless.Bytes()[33:]), 400, 1 << 20, event.Attachment{MediaType: "image/png", Width: 400, Height: 200}},
		"too wide":  {lossless.Bytes(), 100, 1 << 20, event.Attachment{MediaType: "image/png", Width: 100, Height: 50}},
		"too large": {lossless.Bytes(), 400, 40_000, event.Attachment{MediaType: "image/jpeg", Width: 300, Height: 150}},
		"sideways":  {sideways, 100, 1 << 20, event.Attachment{MediaType: "image/jpeg", Width: 50, Height: 100}},
	} {
		store := &attachment.Store{Limits: attachment.DefaultLimits(), Dir: t.TempDir()}
		store.Side, store.Bytes = tt.side, tt.bytes
		_, parts := admit(t, store, tt.source, 1)
		if got := parts[0].Attachment; got.MediaType != tt.want.MediaType || got.Width != tt.want.Width || got.Height != tt.want.Height || got.Bytes > tt.bytes {
			t.Errorf("%s: got %+v", name, got)
		}
	}

	store := &attachment.Store{Limits: attachment.Limits{SourceBytes: 1 << 20, SourcePixels: 100}, Dir: t.TempDir()}
	if _, err := store.Admit(&lossless, "name", 1); err == nil || !strings.Contains(err.Error(), "limit of 100 pixels") {
		t.Errorf("an image past the limit on pixels gave %v", err)
	}
	// As a path, this would lead to the directory above the store, which exists.
	if _, err := store.Load(event.Attachment{ID: "sha256:.."}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an id that is a path gave %v", err)
	}
}

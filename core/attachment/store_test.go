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

	"github.com/deepseek/deepseek/core/attachment"
	"github.com/deepseek/deepseek/core/event"
)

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
		got, err := store.Admit(bytes.NewReader(tt.source), "name")
		if err != nil || got.MediaType != tt.want.MediaType || got.Width != tt.want.Width || got.Height != tt.want.Height || got.Bytes > tt.bytes {
			t.Errorf("%s: got %+v, %v", name, got.Attachment, err)
		}
	}

	store := &attachment.Store{Limits: attachment.Limits{SourceBytes: 1 << 20, SourcePixels: 100}, Dir: t.TempDir()}
	if _, err := store.Admit(&lossless, "name"); err == nil || !strings.Contains(err.Error(), "limit of 100 pixels") {
		t.Errorf("an image past the limit on pixels gave %v", err)
	}
	// As a path, this would lead to the directory above the store, which exists.
	if _, err := store.Load(event.Attachment{ID: "sha256:.."}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an id that is a path gave %v", err)
	}
}

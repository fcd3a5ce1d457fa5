package attachment

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	_ "image/gif" // Registers GIF.
	"image/jpeg"
	"image/png"
	"runtime"
	"slices"
	"sync"

	_ "golang.org/x/image/webp" // Registers WebP.
	"golang.org/x/sync/semaphore"

	"github.com/deepseek/deepseek/core/event"
)

// decodingRoom is the pixels that may be in memory at once, whichever sessions ask.
const decodingRoom = 64e6

var decoding = sync.OnceValue(func() *semaphore.Weighted { return semaphore.NewWeighted(decodingRoom) })

// fit returns the picture in source as it is if it is within the limits, or
// else the largest version that is.
func (l Limits) fit(source []byte) (Candidate, error) {
	source, orientation := withoutMetadata(source)
	config, format, err := image.DecodeConfig(bytes.NewReader(source))
	if errors.Is(err, image.ErrFormat) || !slices.Contains([]string{"png", "jpeg", "webp", "gif"}, format) {
		return Candidate{}, errors.New("not a PNG, JPEG, WebP or GIF image; convert it to one of those")
	}
	if config.Width*config.Height > l.SourcePixels {
		return Candidate{}, fmt.Errorf("%dx%d is more than the limit of %d pixels; scale it down", config.Width, config.Height, l.SourcePixels)
	}
	pixels := int64(min(config.Width*config.Height, decodingRoom))
	_ = decoding().Acquire(context.Background(), pixels) // It fails only when a context ends.
	defer decoding().Release(pixels)
	picture, _, err := image.Decode(bytes.NewReader(source))
	if err != nil || picture.Bounds().Empty() {
		return Candidate{}, fmt.Errorf("the %s image is damaged or animated (%w); export it again as a still image", format, cmp.Or(err, image.ErrFormat))
	}
	longest := max(config.Width, config.Height)
	if len(source) <= l.Bytes && longest <= l.Side && orientation == asStored {
		return Candidate{event.Attachment{MediaType: "image/" + format, Width: config.Width, Height: config.Height}, source}, nil
	}

	side := min(l.Side, longest)
	largest := upright(shrink(picture, side), orientation)
	runtime.GC() // Otherwise the next picture is decoded beside this one.
	for scaled := largest; ; scaled = shrink(largest, side) {
		var data []byte
		if data, format, err = l.encode(scaled, format != "jpeg"); err != nil || len(data) <= l.Bytes {
			return Candidate{event.Attachment{MediaType: "image/" + format, Width: scaled.Rect.Dx(), Height: scaled.Rect.Dy()}, data}, err
		}
		if side = side * 3 / 4; side == 0 {
			return Candidate{}, fmt.Errorf("no version of it fits in %d bytes; raise the limit", l.Bytes)
		}
	}
}

// encode prefers PNG where it is asked to and that fits, since it keeps the
// text in a screenshot sharp.
func (l Limits) encode(picture *image.RGBA, lossless bool) (data []byte, format string, err error) {
	if lossless {
		out := bounded{limit: l.Bytes}
		if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, picture); !errors.Is(err, bytes.ErrTooLarge) {
			return out.data, "png", err
		}
	}
	if !picture.Opaque() { // JPEG needs a background.
		opaque := image.NewRGBA(picture.Rect)
		draw.Draw(opaque, opaque.Rect, image.White, image.Point{}, draw.Src)
		draw.Draw(opaque, opaque.Rect, picture, image.Point{}, draw.Over)
		picture = opaque
	}
	var out bytes.Buffer
	err = jpeg.Encode(&out, picture, &jpeg.Options{Quality: 85})
	return out.Bytes(), "jpeg", err
}

// A bounded writer stops an encoder as soon as its work cannot fit.
type bounded struct {
	data  []byte
	limit int
}

func (b *bounded) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > b.limit {
		return 0, bytes.ErrTooLarge
	}
	b.data = append(b.data, p...)
	return len(p), nil
}

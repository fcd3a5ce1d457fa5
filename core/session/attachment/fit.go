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
)

// decodingRoom is the pixels that may be in memory at once, whichever sessions ask.
const decodingRoom = 64e6

var decoding = sync.OnceValue(func() *semaphore.Weighted { return semaphore.NewWeighted(decodingRoom) })

// fit returns the picture in source as it is if it is within the limits, or
// else the largest version that is, in no more slices than there is room for.
func (l Limits) fit(source []byte, room int) (Candidate, error) {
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
	size := image.Pt(config.Width, config.Height)
	if len(source) <= l.Bytes && max(size.X, size.Y) <= l.Side && orientation == asStored {
		return Candidate{size: size, parts: []part{newPart(format, size, source)}}, nil
	}

	areas := []image.Rectangle{picture.Bounds()}
	if orientation == asStored { // Only cameras ask for a turn, and a photograph is best seen whole.
		areas = l.slice(picture.Bounds(), room)
	} else if transposes(orientation) {
		size.X, size.Y = size.Y, size.X
	}
	largest := make([]*image.RGBA, len(areas))
	for i, area := range areas {
		largest[i] = upright(shrink(picture, area, l.Side), orientation)
	}
	runtime.GC() // Otherwise the next picture is decoded beside this one.
	candidate := Candidate{size: size, parts: make([]part, len(areas))}
	for i := range largest {
		if candidate.parts[i], err = l.compress(largest[i], format != "jpeg"); err != nil {
			return Candidate{}, err
		}
	}
	return candidate, nil
}

// slice divides a picture that is too tall to be read whole, such as a screenshot
// of a web page. The slices overlap, so that each line of text is whole in one.
func (l Limits) slice(whole image.Rectangle, room int) []image.Rectangle {
	const most = 12 // Each costs about a thousand tokens in every later request.
	width, height := whole.Dx(), whole.Dy()
	if 2*height <= 3*l.Side || height <= 2*width {
		return []image.Rectangle{whole}
	}
	tallest := max(l.Side, width)
	overlap := tallest / 40
	count := max(min((height-overlap-1)/(tallest-overlap)+1, most, room), 1)
	areas := make([]image.Rectangle, count)
	for i := range areas {
		top, next := (height-overlap)*i/count, (height-overlap)*(i+1)/count
		areas[i] = image.Rect(0, top, width, next+overlap).Add(whole.Min)
	}
	return areas
}

// compress encodes a picture, as much smaller as the limit on bytes requires.
func (l Limits) compress(largest *image.RGBA, lossless bool) (part, error) {
	side := max(largest.Rect.Dx(), largest.Rect.Dy())
	for scaled := largest; ; scaled = shrink(largest, largest.Rect, side) {
		data, format, err := l.encode(scaled, lossless)
		if err != nil || len(data) <= l.Bytes {
			return newPart(format, scaled.Rect.Size(), data), err
		}
		lossless = false
		if side = side * 3 / 4; side == 0 {
			return part{}, fmt.Errorf("no version of it fits in %d bytes; raise the limit", l.Bytes)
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

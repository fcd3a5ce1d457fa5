package attachment_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"testing"

	"github.com/deepseek/deepseek/core/session/attachment"
)

// BenchmarkAdmit reduces 12 megapixels, as a grainy photograph and as a screenshot.
func BenchmarkAdmit(b *testing.B) {
	photo, screen := image.NewRGBA(image.Rect(0, 0, 4000, 3000)), image.NewRGBA(image.Rect(0, 0, 4000, 3000))
	random := rand.New(rand.NewPCG(1, 1))
	for i := range photo.Pix {
		x, y, channel := i/4%4000, i/4/4000, i%4
		photo.Pix[i], screen.Pix[i] = uint8((x*channel+y)/50+random.IntN(24)), uint8(x/7*(y/13)%5/4*255)
		if channel == 3 {
			photo.Pix[i], screen.Pix[i] = 255, 255
		}
	}
	var lossy, lossless bytes.Buffer
	if jpeg.Encode(&lossy, photo, &jpeg.Options{Quality: 90}) != nil || png.Encode(&lossless, screen) != nil {
		b.Fatal("cannot encode")
	}
	store := &attachment.Store{Limits: attachment.DefaultLimits()}
	for name, source := range map[string][]byte{"jpeg": lossy.Bytes(), "png": lossless.Bytes()} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := store.Admit(bytes.NewReader(source), name, 1); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

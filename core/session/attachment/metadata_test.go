package attachment

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"testing"
)

func TestOnlyThePictureIsKept(t *testing.T) {
	noise := image.NewGray(image.Rect(0, 0, 200, 200))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	var lossless, photo bytes.Buffer
	if png.Encode(&lossless, noise) != nil || jpeg.Encode(&photo, noise, nil) != nil {
		t.Fatal("cannot encode")
	}
	segment := func(marker byte, body string) string {
		return string([]byte{0xff, marker, 0, byte(len(body) + 2)}) + body
	}
	const end = "\xff\xd9"
	start := jpegStart + segment(0xe2, "ICC_PROFILE\x00"+end) + segment(0xee, "Adobe\x00\x64\x00\x00\x00\x00\x00")
	body, exif := photo.String()[2:photo.Len()-2], segment(0xe1, "Exif\x00\x00where"+end)
	plain := start + body + end

	for name, tt := range map[string]struct{ source, want string }{
		"comment":        {start + segment(0xfe, "who") + body + end, plain},
		"maker's note":   {start + segment(0xe5, "who") + body + end, plain},
		"second image":   {start + segment(0xe2, "MPF\x00") + body + end + jpegStart + exif + body + end, plain},
		"after padding":  {start + "\xff\xff" + exif + body + end, plain},
		"after the scan": {start + body + exif + end, plain},
		"after a PNG":    {lossless.String() + "where and by whom", lossless.String()},
	} {
		if got, err := DefaultLimits().fit([]byte(tt.source), 1); err != nil || string(got.parts[0].data) != tt.want {
			t.Errorf("%s: got %d bytes, want %d; %v", name, len(got.parts[0].data), len(tt.want), err)
		}
	}
	for size := range 200 {
		if _, err := DefaultLimits().fit([]byte((start + exif + body)[:size]), 1); err == nil {
			t.Errorf("the first %d bytes passed for a picture", size)
		}
	}
}

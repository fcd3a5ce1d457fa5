package attachment

import (
	"bytes"
	"image"
	"image/jpeg"
	"slices"
	"testing"
)

func reds(picture *image.RGBA) (values []byte) {
	for pixel := range slices.Chunk(picture.Pix, 4) {
		values = append(values, pixel[0])
	}
	return values
}

func TestShrinkAveragesAreas(t *testing.T) {
	source := &image.Gray{Pix: []byte{90, 0, 0, 0, 90, 0, 0, 0, 180}, Stride: 3, Rect: image.Rect(5, 5, 8, 8)}
	if got := reds(shrink(source, source.Bounds(), 2)); !slices.Equal(got, []byte{50, 10, 10, 90}) {
		t.Errorf("got %v", got)
	}
}

func TestEveryOrientation(t *testing.T) {
	stored := shrink(&image.Gray{Pix: []byte("abcdef"), Stride: 3, Rect: image.Rect(0, 0, 3, 2)}, image.Rect(0, 0, 3, 2), 3)
	for i, want := range []string{"abcdef", "cbafed", "fedcba", "defabc", "adbecf", "daebfc", "fcebda", "cfbead"} {
		if got := string(reds(upright(stored, i+1))); got != want {
			t.Errorf("orientation %d gives %s, want %s", i+1, got, want)
		}
	}
}

func TestMetadataIsNotSent(t *testing.T) {
	var photo bytes.Buffer
	if err := jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 4, 2)), nil); err != nil {
		t.Fatal(err)
	}
	const exif = "\xff\xe1\x00\x25Exif\x00\x00II\x2a\x00\x08\x00\x00\x00\x01\x00\x12\x01\x03\x00\x01\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00GPS"
	located := slices.Concat(photo.Bytes()[:2], []byte(exif), photo.Bytes()[2:])
	if got, err := DefaultLimits().fit(located, 1); err != nil || !bytes.Equal(got.parts[0].data, photo.Bytes()) {
		t.Errorf("got %.60q, %v", got.parts[0].data, err)
	}
	for size := range located {
		if _, err := DefaultLimits().fit(located[:size], 1); err == nil && size < len(located)-2 {
			t.Errorf("its first %d bytes were admitted", size)
		}
	}
}

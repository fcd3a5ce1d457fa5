package attachment

import (
	"image"
	"image/draw"
	"iter"
)

// shrink returns part of a picture in at most side pixels each way, each the mean
// of the area that it covers. It needs only a row of memory besides its result,
// where general resamplers need several copies of the source.
func shrink(picture image.Image, bounds image.Rectangle, side int) *image.RGBA {
	const channels = 4
	from := bounds.Size()
	longest := max(from.X, from.Y, side)
	small := image.NewRGBA(image.Rect(0, 0, max(from.X*side/longest, 1), max(from.Y*side/longest, 1)))
	to := small.Rect.Size()

	row, sums := image.NewRGBA(image.Rect(0, 0, from.X, 1)), make([]float32, from.X*channels)
	loaded := -1
	for y := range to.Y {
		clear(sums)
		for source, weight := range covered(y, from.Y, to.Y) {
			if source != loaded {
				draw.Draw(row, row.Rect, picture, bounds.Min.Add(image.Pt(0, source)), draw.Src)
				loaded = source
			}
			for i, value := range row.Pix[:len(sums)] {
				sums[i] += weight * float32(value)
			}
		}
		out := small.Pix[y*small.Stride:]
		for x := range to.X {
			var r, g, b, a float32 = 0.5, 0.5, 0.5, 0.5 // for rounding
			for source, weight := range covered(x, from.X, to.X) {
				sum := sums[source*channels:][:channels]
				r, g, b, a = r+weight*sum[0], g+weight*sum[1], b+weight*sum[2], a+weight*sum[3]
			}
			*(*[channels]uint8)(out[x*channels:]) = [channels]uint8{uint8(min(r, 255)), uint8(min(g, 255)), uint8(min(b, 255)), uint8(min(a, 255))}
		}
	}
	return small
}

// covered yields the pixels of a line of from that lie under pixel n of a line
// of to, each with its share.
func covered(n, from, to int) iter.Seq2[int, float32] {
	return func(yield func(int, float32) bool) {
		start, end := n*from, (n+1)*from
		for i := start / to; i*to < end; i++ {
			if !yield(i, float32(min((i+1)*to, end)-max(i*to, start))/float32(from)) {
				return
			}
		}
	}
}

// transposes reports whether an Exif orientation swaps width and height.
func transposes(orientation int) bool { return orientation >= 5 }

// upright turns and mirrors a picture as an Exif orientation asks.
func upright(picture *image.RGBA, orientation int) *image.RGBA {
	if orientation == asStored {
		return picture
	}
	size := picture.Rect.Size()
	transposed, mirrored, flipped := transposes(orientation), orientation%4 >= 2, (orientation-1)%4 >= 2
	if transposed {
		size.X, size.Y = size.Y, size.X
	}
	turned := image.NewRGBA(image.Rectangle{Max: size})
	for y := range size.Y {
		for x := range size.X {
			at := image.Pt(x, y)
			if mirrored {
				at.X = size.X - 1 - x
			}
			if flipped {
				at.Y = size.Y - 1 - y
			}
			if transposed {
				at.X, at.Y = at.Y, at.X
			}
			turned.SetRGBA(x, y, picture.RGBAAt(at.X, at.Y))
		}
	}
	return turned
}

package audit

// box is a rectangle.
type box struct{ x, y, w, h float64 }

// squarify fills a box with one box for each weight, in proportion and as near
// to square as rows allow (Bruls, Huizing and van Wijk, 2000). Weights are
// above zero, the largest first.
func squarify(weights []int, free box) []box {
	total := 0
	for _, weight := range weights {
		total += weight
	}
	scale := free.w * free.h / float64(total)
	boxes := make([]box, 0, len(weights))
	for len(weights) > 0 {
		side := min(free.w, free.h)
		// worst is the most oblong shape in a row of the first n, whose weights add up to sum.
		worst := func(n, sum int) float64 {
			depth := float64(sum) * scale / side
			return max(float64(weights[0])*scale/(depth*depth), depth*depth/(float64(weights[n-1])*scale))
		}
		n, sum := 1, weights[0]
		for n < len(weights) && worst(n+1, sum+weights[n]) <= worst(n, sum) {
			n, sum = n+1, sum+weights[n]
		}
		depth, along, upright := float64(sum)*scale/side, 0.0, free.w >= free.h
		for _, weight := range weights[:n] {
			length := float64(weight) * scale / depth
			if upright {
				boxes = append(boxes, box{free.x, free.y + along, depth, length})
			} else {
				boxes = append(boxes, box{free.x + along, free.y, length, depth})
			}
			along += length
		}
		if weights = weights[n:]; upright {
			free.x, free.w = free.x+depth, free.w-depth
		} else {
			free.y, free.h = free.y+depth, free.h-depth
		}
	}
	return boxes
}

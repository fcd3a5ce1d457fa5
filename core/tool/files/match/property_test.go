package match

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A statement is a line of a made-up program.
type statement struct {
	depth int
	text  string
	trail string // spaces after it, which only the file has
}

// A habit is how someone writes statements down.
type habit struct {
	unit      string
	shift     int // in levels
	straight  bool
	numbered  bool
	keepTrail bool
}

func (h habit) indent(s statement) string { return strings.Repeat(h.unit, s.depth+h.shift) }

func (h habit) write(program []statement, firstNumber int) string {
	var lines []string
	for i, s := range program {
		line := h.indent(s) + s.text
		if h.straight {
			line = strings.NewReplacer("’", "'", "–", "-").Replace(line)
		}
		if h.keepTrail {
			line += s.trail
		}
		if h.numbered {
			line = fmt.Sprint(firstNumber+i, ": ", line)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n") + "\n"
}

// program has few enough distinct lines that some blocks occur twice.
func program(random *rand.Rand) (statements []statement) {
	texts := []string{"a = b + 1", "call(a, b)", "# it’s so – or not", "return a", "if a < b:", "next"}
	depth := 0
	for range 40 {
		text := texts[random.IntN(len(texts))]
		statements = append(statements, statement{depth, text, []string{"", "", "", "  "}[random.IntN(4)]})
		if strings.HasSuffix(text, ":") {
			depth++
		} else if depth > 1 && random.IntN(3) == 0 {
			depth--
		}
	}
	return statements
}

// revise changes, adds or removes one statement after the first.
func revise(random *rand.Rand, block []statement) []statement {
	block = slices.Clone(block)
	at := 1 + random.IntN(len(block)-1)
	switch random.IntN(3) {
	case 0:
		block[at].text += " # checked"
		return block
	case 1:
		depth := block[at].depth
		return slices.Insert(block, at, statement{depth, "while z:", ""}, statement{depth + 1, "fresh()", ""})
	}
	return slices.Delete(block, at, at+1)
}

// Whatever the model's habits, an edit that is made gives the file that was meant, byte for byte.
// It is made if its lines occur once, and never if the user has changed one of them since.
func TestALooseEditChangesOnlyWhatWasMeant(t *testing.T) {
	random := rand.New(rand.NewPCG(14, 14))
	units := []string{"\t", "  ", "    "}
	made := 0
	for range 4000 {
		whole := program(random)
		at := random.IntN(len(whole) - 6)
		block := whole[at : at+3+random.IntN(3)]
		if repeatsALine(block) { // Which of two equal lines was removed could not be told.
			continue
		}
		revised := revise(random, block)
		file := habit{unit: units[random.IntN(3)], keepTrail: true}
		shallowest := slices.MinFunc(block, func(a, b statement) int { return a.depth - b.depth }).depth
		model := habit{
			unit: units[random.IntN(3)], shift: random.IntN(shallowest+2) - shallowest,
			straight: random.IntN(2) == 0,
		}
		content := file.write(whole, 0)
		exact := strings.Contains(content, model.write(block, 0))
		model.numbered = random.IntN(4) == 0
		old := model.write(block, at+1)
		model.numbered = model.numbered && random.IntN(2) == 0
		replacement := model.write(revised, at+1)
		looksRight := !slices.ContainsFunc(block, func(s statement) bool { return model.indent(s) != file.indent(s) })
		if exact || looksRight && model.unit != file.unit {
			continue // Nothing is loose, or nothing shows that the two indent differently.
		}

		got := applied(content, old, replacement)
		want := file.write(slices.Concat(whole[:at], revised, whole[at+len(block):]), 0)
		once := strings.Count(fold(content).text, fold(file.write(block, 0)).text) == 1
		if got != want && (got != ambiguous || once) {
			t.Fatalf("replacing\n%s\nby\n%s\n(-want +got):\n%s", old, replacement, cmp.Diff(want, got))
		}
		if got != want || !once {
			continue
		}
		made++
		block[1].text = "mended(by, hand)"
		if got := applied(file.write(whole, 0), old, replacement); got != refused {
			t.Fatalf("replacing\n%s\nover a change gave\n%s", old, got)
		}
	}
	if made < 1000 {
		t.Errorf("only %d edits were made", made)
	}
}

func repeatsALine(block []statement) bool {
	seen := map[string]bool{}
	for _, s := range block {
		seen[s.text] = true
	}
	return len(seen) < len(block)
}

package secrets

import (
	"fmt"
	"strconv"
	"strings"
)

// Replace numbers the secrets in the values that walk passes to visit. It calls walk twice:
// to learn them, and then to replace them. Both times walk must pass the same values.
func Replace(walk func(visit Visit)) {
	var order []string
	// spreads marks the secrets that are replaced under any key, and names the strings that serve as a name somewhere.
	spreads, names, taken := map[string]bool{}, map[string]bool{}, map[int]bool{}
	learn := func(value string, spreading bool) {
		if _, seen := spreads[value]; !seen {
			order = append(order, value)
		}
		spreads[value] = spreads[value] || spreading
	}
	// The numbers of the placeholders that are there already are not given out again.
	reserve := func(text string) {
		if strings.Contains(text, placeholderWord) {
			for _, m := range placeholder.FindAllStringSubmatch(text, -1) {
				n, _ := strconv.Atoi(m[1]) // at most eight digits
				taken[n] = true
			}
		}
	}
	walk(walker{
		secret: func(value string, _ place, sure bool) string {
			if reserve(value); isWorthHiding(value) {
				learn(value, sure && distinctive(value))
			}
			return value
		},
		number: func(value int64, _ place) int64 {
			if isNumericPlaceholder(value) {
				taken[int(value-firstNumeric)] = true
			} else {
				learn(strconv.FormatInt(value, 10), false)
			}
			return value
		},
		other: func(text string, at place) string {
			if reserve(text); at.isName() {
				names[text] = true
			}
			return text
		},
	}.visit)

	numbers, known, last := map[string]int{}, map[string]string{}, 0
	for _, value := range order {
		for last++; taken[last]; {
			last++
		}
		if numbers[value] = last; spreads[value] && !names[value] {
			known[value] = numbered(value, last)
		}
	}
	elsewhere := longestFirst(known)
	walk(walker{
		secret: func(value string, _ place, _ bool) string {
			if !isWorthHiding(value) {
				return value
			}
			return numbered(value, numbers[value])
		},
		number: func(value int64, _ place) int64 {
			if isNumericPlaceholder(value) {
				return value
			}
			return int64(firstNumeric + numbers[strconv.FormatInt(value, 10)])
		},
		other: func(text string, at place) string {
			if at.isName() {
				return text
			}
			return elsewhere.Replace(text)
		},
	}.visit)
}

func isWorthHiding(value string) bool { return value != "" && !wholePlaceholder.MatchString(value) }

func isNumericPlaceholder(value int64) bool {
	return firstNumeric < value && value < firstNumeric+numericPlaceholders
}

const numericPlaceholders = 1_000_000

func numbered(secret string, n int) string {
	if n > 9999 {
		return shapedLike(secret, fmt.Sprintf("redacted%08d", n))
	}
	return shapedLike(secret, fmt.Sprintf("redacted%04d", n))
}

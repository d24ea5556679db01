package install

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// definition is a shell function, on the lines from start up to end.
type definition struct {
	start, end int
	// standsAlone says that its end was found, and that the code around it is whole without those lines.
	standsAlone bool
	// isOurs says that it has the body that we write.
	isOurs bool
}

// shellToken is a comment, a continued line, a separator, or a word with its quotes.
var shellToken = regexp.MustCompile(`(?s)#[^\n]*|\\\r?\n|[\n;&|()]|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\[^\r\n]|[^\s;&|()\\])+`)

var (
	separators = []string{"\n", ";", "&", "|", "(", ")"}
	// A command follows each of these words.
	leadIns     = []string{"{", "then", "else", "do", "and", "or", "not", "begin"}
	fishOpeners = []string{"if", "for", "while", "switch", "begin", "function"}
	closers     = []string{"fi", "else", "elif", "done", "esac", "}", "end", ")", ";"}
)

// definitions finds each function of that name, in the syntax of bash, zsh or fish, however it is laid out.
func definitions(lines []string, name string) (found []definition) {
	head := regexp.MustCompile(`^((?:[^#]*[\s;&|{])??)(?:function\s+` + name + `(?:[\s;({]|$)|` + name + `\s*\(\s*\))`)
	ours := regexp.MustCompile(`-x .* run ` + name + ` \S+ else command ` + name + ` \S+ (fi|end)`)
	for i, line := range lines {
		match := head.FindStringSubmatch(strings.TrimPrefix(line, "\ufeff"))
		if match == nil {
			continue
		}
		text := strings.Join(lines[i:], "")[len(match[1]):]
		words, length := functionAt(text)
		def := definition{start: i, end: i + 1 + strings.Count(text[:length], "\n"), isOurs: ours.MatchString(strings.Join(words, " "))}
		def.standsAlone = length > 0 && strings.TrimSpace(match[1]) == "" && !continues(lines[:i]) && endsCleanly(text[length:])
		found = append(found, def)
	}
	return found
}

// functionAt returns the words and the length of the function that opens the text. The length is 0 if its end is not certain.
func functionAt(text string) (words []string, length int) {
	var (
		depth        int
		isFish       bool
		opensCommand = true
		previous     string
	)
	for _, at := range shellToken.FindAllStringIndex(text, -1) {
		token := text[at[0]:at[1]]
		if token[0] == '#' || token[0] == '\\' && strings.HasSuffix(token, "\n") {
			continue
		}
		if slices.Contains(separators, token) {
			opensCommand, previous = true, token
			continue
		}
		words = append(words, token)
		switch {
		case strings.Contains(token, "<<"):
			return words, 0
		case len(words) == 1 || len(words) == 2 && words[0] == "function":
			continue
		case depth == 0 && token != "{" && (words[0] != "function" || previous == "(" || previous == ")"):
			return words, 0
		case depth == 0 && token != "{":
			isFish, depth = true, 1
		case depth == 0:
			opensCommand = true
		}
		switch {
		case !opensCommand:
		case isFish && slices.Contains(fishOpeners, token) && (token != "if" || previous != "else"), !isFish && token == "{":
			depth++
		case isFish && token == "end", !isFish && token == "}":
			if depth--; depth == 0 {
				return words, at[1]
			}
		}
		opensCommand, previous = opensCommand && (slices.Contains(leadIns, token) || token == "fi"), token
	}
	return words, 0
}

// continues reports whether the last line of code needs a command behind it.
func continues(lines []string) bool {
	for _, line := range slices.Backward(lines) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return strings.ContainsAny(line[len(line)-1:], `&|\`) && !strings.HasSuffix(line, " &")
		}
	}
	return false
}

// endsCleanly reports whether nothing shares a function's last line, and no enclosing block would be left empty.
func endsCleanly(rest string) bool {
	onItsLine := true
	for _, token := range shellToken.FindAllString(rest, -1) {
		switch {
		case token == "\n":
			onItsLine = false
		case token[0] == '#', token == ";" && onItsLine:
		default:
			return !onItsLine && !slices.Contains(closers, token)
		}
	}
	return true
}

// meaning is what the user's own startup files make of a client's name. The zero value is in nobody's way.
type meaning struct {
	place string
	// isFunction is false for an alias that would go past our function.
	isFunction bool
}

// sourced matches the files that a line sources, or that a loop goes over, which mostly sources them.
var sourced = regexp.MustCompile(`(?:^|[\s;])(?:(?:source|\.)\s+([^\s;&|]+)|for\s+\w+\s+in\s+([^;#]+))`)

// filesNamed returns the existing files that a line sources.
func filesNamed(line, home string) (paths []string) {
	expand := func(text string) string {
		name, fallback, _ := strings.Cut(text, ":-")
		return cmp.Or(os.Getenv(name), os.ExpandEnv(fallback))
	}
	for _, match := range sourced.FindAllStringSubmatch(line, -1) {
		for word := range strings.FieldsSeq(match[1] + match[2]) {
			// zsh puts a pattern's options in brackets behind it.
			word, _, _ = strings.Cut(word, "(")
			pattern := os.Expand(strings.NewReplacer(`"`, "", "'", "", "~", "${HOME}", "${HOME}", "$HOME").Replace(word), expand)
			if match[1] != "" && !filepath.IsAbs(pattern) {
				pattern = filepath.Join(home, pattern)
			}
			if filepath.IsAbs(pattern) {
				matches, _ := filepath.Glob(pattern) // A broken pattern names no file.
				paths = append(paths, matches...)
			}
		}
	}
	return paths
}

// ownMeaning reads the shell's startup files and those that they name. It runs none of them.
func (s Shell) ownMeaning(home, name string) (found meaning) {
	alias := regexp.MustCompile(`^(?:[^#]*[\s;])?(?:alias|abbr)\s+(?:-\S+\s+|[\w-]+=(?:"[^"]*"|'[^']*'|[^\s"']*)\s+)*['"]?` + name + `['"]?[=\s]\s*['"]?(.*)`)
	routed := regexp.MustCompile(`^` + name + `(?:['"\s]|$)|effort['"]? run\b`)
	paths := s.filesRead(home, name)
	for i := 0; i < len(paths); i++ {
		// A loop may also go over files that are no scripts.
		const largestScript = 256 << 10
		if info, err := os.Stat(paths[i]); err != nil || !info.Mode().IsRegular() || i > 0 && info.Size() > largestScript {
			continue
		}
		content, _ := os.ReadFile(paths[i]) // The shell cannot read it either.
		file := startup{lines: slices.Collect(strings.Lines(string(content)))}
		for _, def := range definitions(file.lines, name) {
			if !def.isOurs && (def.start < file.marker(opening) || def.start > file.marker(closing)) {
				return meaning{fmt.Sprintf("%s:%d", paths[i], def.start+1), true}
			}
		}
		for n, line := range file.lines {
			if match := alias.FindStringSubmatch(line); match != nil && !routed.MatchString(match[1]) {
				found.place = fmt.Sprintf("%s:%d", paths[i], n+1)
			}
			for _, path := range filesNamed(line, home) {
				if !strings.HasPrefix(strings.TrimSpace(line), "#") && !slices.Contains(paths, path) {
					paths = append(paths, path)
				}
			}
		}
	}
	return found
}

// filesRead lists where users of the shell keep their functions and aliases.
func (s Shell) filesRead(home, name string) []string {
	paths := []string{s.StartupFile(home)}
	for _, pattern := range map[Shell][]string{
		"bash": append([]string{".bashrc.d/*"}, loginFiles...),
		"zsh":  {".zshenv", ".zprofile", ".zlogin", ".oh-my-zsh/custom/*.zsh"},
		"fish": {"functions/" + name + ".fish", "conf.d/*.fish"},
	}[s] {
		matches, _ := filepath.Glob(filepath.Join(filepath.Dir(paths[0]), pattern))
		paths = append(paths, matches...)
	}
	return paths
}

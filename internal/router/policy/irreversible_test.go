package policy

import "testing"

func TestWhatIsHardToUndoDoesNotDrop(t *testing.T) {
	for _, prompt := range []string{
		"Drop the old orders table", "truncate table events;", "delete every merged branch", "git push origin main --force",
		"force-push it", "rm -rf the uploads folder", "restart the api in production", "commit, then git reset --hard HEAD~3",
	} {
		c := newChat(t, high, Save)
		if got := c.prompt(low, text(prompt)); got.Level != high {
			t.Errorf("%q: got %+v", prompt, got)
		}
	}
	for _, prompt := range []string{"drop the unused import", "push, but don't force push", "delete the comment", "open the product page"} {
		c := newChat(t, high, Save)
		if got := c.prompt(low, text(prompt)); got.Level != low {
			t.Errorf("%q: got %+v", prompt, got)
		}
	}
}

func TestAClassifierCanCallATurnHardToUndo(t *testing.T) {
	c := newChat(t, high, Save)
	c.expect(c.prompt(low, text("yes"), func(f *Facts) { f.Answers.Prompt.Irreversible = true }), high, "")
	c.expect(c.prompt(low), low, "")
}

package embedded_test

import "testing"

type exchange struct{ prompt, answer string }

func TestSufficient(t *testing.T) {
	for want, cases := range map[bool][]exchange{
		false: {
			{"how does this work?", ""},
			{"how does this work?", "Done."},
			{"how does this work?", "Hello! How can I help you today?"},
			{"how does this work in mise?", ""},
			{"fix it", ""},
			{"can you quickly explain this function", ""},
			{"rename it", ""},
			{"delete that", ""},
			{"why is it failing", ""},
			{"is this safe?", ""},
			{"run it", ""},
			{"make this faster and commit", ""},
			{"yes", ""},
			{"", ""},
		},
		true: {
			{"commit this", ""},
			{"push it", ""},
			{"please commit this and open a PR", ""},
			{"commit this with the message fix login", ""},
			{"format this", ""},
			{"run the tests", ""},
			{"what time is it", ""},
			{"thanks, that's all", ""},
			{"what branch is this", ""},
			{"how many files are there", ""},
			{"list the files in this directory", ""},
			{"add a comment that says deprecated", ""},
			{"rename foo to bar", ""},
			{"open the changelog and print it", ""},
			{"what does this do: `x &= x - 1`", ""},
			{"fix this typo in README.md", ""},
			{"how does this work?", "I added a token bucket to the uploader."},
			{"yes", "Shall I commit?"},
		},
	} {
		for _, c := range cases {
			if got := judge(t, c.prompt, c.answer).Sufficient; got >= 0.8 != want {
				t.Errorf("%+v: got %v, want sufficient to be %v", c, got, want)
			}
		}
	}
}

func TestContinues(t *testing.T) {
	const answer = "I changed the lock order. Shall I refactor the pool too?"
	for want, prompts := range map[bool][]string{
		true: {
			"yes", "go ahead", "continue", "keep going", "try again", "still failing", "it still hangs", "that didn't work",
			"same error", "nope, it's still broken", "continue with the refactor", "yes, refactor the pool", "please proceed",
			"the test is still failing", "it doesn't work", "go ahead but keep the API",
		},
		false: {
			"commit this", "ok commit it", "thanks", "ok thanks", "no", "add a flag for the output path", "ok now write the readme",
			"what does the parser do?", "start the server", "is the server still running?", "what is this?",
		},
	} {
		for _, prompt := range prompts {
			if got := judge(t, prompt, answer).Continues; got >= 0.8 != want {
				t.Errorf("%q: got %v, want continues to be %v", prompt, got, want)
			}
		}
	}
}

func TestApprovingAChoreDoesNotContinueTheTask(t *testing.T) {
	for offer, want := range map[string]bool{"Shall I commit it?": false, "Shall I look for the same race in the scheduler?": true} {
		if got := judge(t, "yes", "The deadlock is fixed. "+offer).Continues; got >= 0.8 != want {
			t.Errorf("%q: got %v, want continues to be %v", offer, got, want)
		}
	}
}

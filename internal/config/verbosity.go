package config

// Verbosity selects the instruction that the proxy adds to a new conversation's system prompt.
var Verbosity = Define(Info{
	Key: "verbosity", Arg: "N", Default: "0",
	Help: "1 to 4 has the proxy ask the model for ever shorter answers, from a conversation's first request; 0 adds nothing",
}, Whole(0, 4))

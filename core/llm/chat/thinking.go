package chat

import "github.com/deepseek/deepseek/core/llm"

// Thinking is the way in which a server is told how hard to think.
type Thinking int

// The ways, each named for a server that takes it.
const (
	DeepSeek     Thinking = iota // thinking and reasoning_effort
	OpenAI                       // reasoning_effort; Ollama too
	OpenRouter                   // reasoning.effort
	ChatTemplate                 // chat_template_kwargs; vLLM
	Qwen                         // enable_thinking; SiliconFlow too
)

type switches struct {
	Thinking struct {
		Type string `json:"type"`
	} `json:"thinking,omitzero"`
	Effort    llm.Effort `json:"reasoning_effort,omitzero"`
	Reasoning struct {
		Effort llm.Effort `json:"effort"`
	} `json:"reasoning,omitzero"`
	Template *template `json:"chat_template_kwargs,omitzero"`
	Enable   *bool     `json:"enable_thinking,omitzero"`
}

// template has the switch twice, as DeepSeek's templates read one name and Qwen's the other.
type template struct {
	Thinking bool       `json:"thinking"`
	Enable   bool       `json:"enable_thinking"`
	Effort   llm.Effort `json:"reasoning_effort,omitzero"`
}

// switches leaves thinking to the server if no effort is chosen.
func (t Thinking) switches(effort llm.Effort) (s switches) {
	on, level := effort != llm.EffortOff, effort
	if !on {
		effort, level = "none", ""
	}
	switch {
	case effort == "":
	case t == DeepSeek && on:
		s.Thinking.Type, s.Effort = "enabled", level
	case t == DeepSeek:
		s.Thinking.Type = "disabled"
	case t == OpenAI:
		s.Effort = effort
	case t == OpenRouter && effort == llm.EffortMax:
		s.Reasoning.Effort = "xhigh"
	case t == OpenRouter:
		s.Reasoning.Effort = effort
	case t == ChatTemplate:
		s.Template = &template{on, on, level}
	case t == Qwen:
		s.Enable = &on
	}
	return s
}

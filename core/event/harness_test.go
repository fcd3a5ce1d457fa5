package event

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

// harnessMembers has, for each type of event that we log, the members that Harness 0.2.1 allows in format 0.
// It refuses a whole log for any other, and for any type that it lacks. What is ours alone belongs in a Fact,
// or in a result's Meta. Add to this only what Harness's own migration has been seen to accept.
var harnessMembers = map[string]string{
	"agent/inbox/spliced": "target start inserted removedCount outcome",
	"approval/asked":      "id toolName callId reason",
	"approval/decided":    "id outcome",
	"approval/policy":     "policy source",
	"assistant/message":   "turn step message usage interrupted",
	"command/done":        "commandId kind text sourceEventSeq",
	"command/run":         "commandId name source args",
	"compaction/end":      "compactionId turn sourceCommandId error",
	"compaction/prune":    "shadowedRange shadowedSeqs shadowedTokenCount",
	"compaction/start":    "compactionId turn sourceCommandId",
	"compaction/summary":  "compactionId summary shadowedRange shadowedSeqs shadowedTokenCount provider model usage",
	"goal/change":         "kind version operation goal roundsStarted createdAt updatedAt cleared clearedAt",
	"hook/invoked":        "turn point dialect handlerId matcher",
	"hook/result":         "turn point handlerId decision durationMs exitCode stderrSummary",
	"llm/retry":           "retryId turn step provider mode policyKey retry delayMs failure maxRetries",
	"llm/retry-started":   "retryId turn step retry",
	"permission/preset":   "preset",
	"plan/mode":           "active",
	"request/context":     "provider model contextWindow",
	"request/header":      "header reason",
	"sandbox/mode":        "mode source",
	"session/end-seed":    "",
	"session/title":       "title messageSeqs source",
	"step/end":            "turn step",
	"step/start":          "turn step",
	"subagent/descriptor": "mode version provider label",
	"todo/write":          "todos",
	"tool/call":           "turn step callId name arguments",
	"tool/result":         "turn step message error meta",
	"turn/end":            "turn reason",
	"turn/start":          "turn",
	"user/message":        "id role content source",
}

// harnessParts is harnessMembers for the values within events.
var harnessParts = map[reflect.Type]string{
	reflect.TypeFor[Abort]():      "kind reason",
	reflect.TypeFor[Attachment](): "attachmentId mediaType bytes width height name originalDimensions",
	reflect.TypeFor[Failure]():    "message code status providerRetryAfterMs requestId",
	reflect.TypeFor[Goal]():       "id revision objective phase maxGoalRounds blockedReason",
	reflect.TypeFor[Header]():     "config system tools",
	reflect.TypeFor[Image]():      "attachment",
	reflect.TypeFor[Message]():    "id role content source",
	reflect.TypeFor[Reason]():     "kind error reason",
	reflect.TypeFor[Reasoning]():  "text",
	reflect.TypeFor[Source]():     "kind provider model replayState callId plugin clientTimeZone compactionId goalId revision round",
	reflect.TypeFor[Text]():       "text",
	reflect.TypeFor[Todo]():       "content status",
	reflect.TypeFor[ToolCall]():   "id name arguments",
	reflect.TypeFor[ToolError]():  "name code",
	reflect.TypeFor[ToolResult](): "toolCallId content isError",
	reflect.TypeFor[ToolSpec]():   "name description parameters",
	reflect.TypeFor[Usage]():      "inputTokens outputTokens totalTokens cacheReadTokens cacheWriteTokens reasoningTokens",
}

func TestHarnessAcceptsAllThatIsLogged(t *testing.T) {
	allow := func(value reflect.Type, allowed string) {
		for _, field := range reflect.VisibleFields(value) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			written := field.IsExported() && !field.Anonymous && name != "-"
			if written && !slices.Contains(strings.Fields(allowed), name) {
				t.Errorf("Harness refuses a log with %s.%s; keep it in a Fact or in Meta", value.Name(), field.Name)
			}
		}
	}
	for name, decode := range decoders() {
		data, _ := decode([]byte("{}"))
		allowed, known := harnessMembers[name]
		switch data.(type) {
		case Fact:
			continue
		case CompactionEnd:
			allowed += " model usage" // These are only read.
		}
		if !known {
			t.Errorf("Harness refuses a log with a %s event; make it a Fact", name)
		}
		allow(reflect.TypeOf(data), allowed)
	}
	for part, allowed := range harnessParts {
		allow(part, allowed)
	}
}

func TestShadowIsCountedAsHarnessCounts(t *testing.T) {
	shadow := ShadowOf(
		Event{Seq: 3, Data: UserMessage{NewPrompt("", Text{"界界界😀"})}},
		Event{Seq: 1, Data: AssistantMessage{Message: NewMessage(Source{}, ToolCall{Name: "bash", Arguments: "{}"})}},
		Event{Seq: 7, Data: ToolFinished{Message: NewResult(ToolResult{Content: Blocks{Text{"12345"}}})}})
	want := Shadow{Span{3, 7}, []int{3, 1, 7}, (4 + 4 + 2) + (4 + 4 + 1 + 1) + (4 + 4 + 2)}
	if !reflect.DeepEqual(shadow, want) {
		t.Errorf("got %+v, want %+v", shadow, want)
	}
}

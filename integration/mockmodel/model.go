// Package mockmodel plays a model for real agents: it answers the Anthropic
// Messages and OpenAI Responses APIs with a fixed list of tool calls.
package mockmodel

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
)

// Done is the model's last answer.
const Done = "MOCK_DONE"

// Step is one tool call. Input is an object, or a string for a tool that takes text.
type Step struct {
	Tool  string
	Input any
}

// Bash is a command for Claude Code.
func Bash(command string) Step { return Step{"Bash", object{"command": command}} }

// PiBash is a command for pi.
func PiBash(command string) Step { return Step{"bash", object{"command": command}} }

// CodexExec is a command for Codex.
func CodexExec(command string) Step {
	return Step{"exec_command", object{"cmd": command, "yield_time_ms": 30_000}}
}

type object = map[string]any

// Model is an http.Handler. Its next step is the number of results in the request.
type Model struct {
	Steps []Step

	mu      sync.Mutex
	results []string
	keys    []string
}

// Results returns what the agent has reported for each step.
func (m *Model) Results() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.results)
}

// Keys returns the API key of each request.
func (m *Model) Keys() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.keys)
}

type request struct {
	Model    string
	Tools    []json.RawMessage
	Messages []struct{ Content json.RawMessage }
	Input    []item
}

type item struct {
	Type, Text      string
	Content, Output json.RawMessage
}

// items reads content, which is a string or a list.
func items(content json.RawMessage) (list []item) {
	var text string
	if json.Unmarshal(content, &text) == nil {
		return []item{{Text: text}}
	}
	_ = json.Unmarshal(content, &list) // anything else holds no text
	return list
}

func (r *request) results() (results []string) {
	all := r.Input
	for _, message := range r.Messages {
		all = append(all, items(message.Content)...)
	}
	for _, entry := range all {
		if entry.Type == "tool_result" || strings.HasSuffix(entry.Type, "call_output") {
			text := ""
			for _, part := range slices.Concat(items(entry.Content), items(entry.Output)) {
				text += part.Text
			}
			results = append(results, text)
		}
	}
	return results
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer := map[string]func(send, *request, int, *Step){"messages": messages, "responses": responses}[path.Base(r.URL.Path)]
	var body request
	if answer == nil || json.NewDecoder(r.Body).Decode(&body) != nil {
		http.NotFound(w, r)
		return
	}
	results := body.results()
	m.mu.Lock()
	m.keys = append(m.keys, r.Header.Get("X-Api-Key")+strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	if len(results) > len(m.results) {
		m.results = results
	}
	m.mu.Unlock()
	// A request with no tools is an aside, such as for a title.
	var step *Step
	hasTools := len(body.Tools) > 0 || slices.ContainsFunc(body.Input, func(i item) bool { return i.Type == "additional_tools" })
	if hasTools && len(results) < len(m.Steps) {
		step = &m.Steps[len(results)]
	}
	w.Header().Set("Content-Type", "text/event-stream")
	answer(func(event string, data object) {
		data["type"] = event
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event, encode(data))
	}, &body, len(results), step)
}

type send func(event string, data object)

func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func messages(send send, r *request, turn int, step *Step) {
	block, delta, reason := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": Done}, "end_turn"
	if step != nil {
		block = object{"type": "tool_use", "id": fmt.Sprint("toolu_", turn), "name": step.Tool, "input": object{}}
		delta, reason = object{"type": "input_json_delta", "partial_json": encode(step.Input)}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	send("message_start", object{"message": object{
		"id": fmt.Sprint("msg_", turn), "type": "message", "role": "assistant", "model": r.Model, "content": []any{}, "usage": usage,
	}})
	send("content_block_start", object{"index": 0, "content_block": block})
	send("content_block_delta", object{"index": 0, "delta": delta})
	send("content_block_stop", object{"index": 0})
	send("message_delta", object{"delta": object{"stop_reason": reason}, "usage": usage})
	send("message_stop", object{})
}

func responses(send send, _ *request, turn int, step *Step) {
	output := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": Done}}}
	if step != nil {
		output = object{"type": "function_call", "call_id": fmt.Sprint("call_", turn), "name": step.Tool}
		if text, ok := step.Input.(string); ok {
			output["type"], output["input"] = "custom_tool_call", text
		} else {
			output["arguments"] = encode(step.Input)
		}
	}
	id := fmt.Sprint("resp_", turn)
	send("response.created", object{"response": object{"id": id}})
	send("response.output_item.done", object{"output_index": 0, "item": output})
	send("response.completed", object{"response": object{"id": id, "usage": object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}})
}

package profiles

import (
	"testing"

	"github.com/deepseek/deepseek/profiles/home"
)

func TestRetiredIDsAreServedByTheirSuccessor(t *testing.T) {
	const retired = "deepseek-v4-flash"
	for baseURL, want := range map[string]string{
		home.OfficialURL:                defaultModel,
		home.OfficialURL + "/anthropic": defaultModel,
		"http://127.0.0.1:1/v1":         retired,
	} {
		settings := "llm-deepseek: {baseURL: '" + baseURL + "', models: [{id: " + retired + ", contextWindow: 5000}]}\n" +
			"prices: {" + retired + ": {output: 7}}\n"
		engine, _, err := build(t, "settings.yaml", settings)
		if err != nil {
			t.Fatal(err)
		}
		route := engine.Routes[officialRoute]
		if got := route.Served(retired); got != want {
			t.Errorf("%s is asked for %s, want %s", baseURL, got, want)
		}
		if window := route.Model(engine.Model.Model).ContextWindow; window != 5000 {
			t.Errorf("the default model's window is %d, want the one set for its old id", window)
		}
		if price := engine.Prices[engine.Model.Model]; price.Output != 7 || price.CacheMiss == 0 {
			t.Errorf("the default model's price is %v, want the list's with the output set for its old id", price)
		}
	}
}

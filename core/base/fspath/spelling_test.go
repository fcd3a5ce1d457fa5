package fspath

import "testing"

func TestSpellingsFoldTogether(t *testing.T) {
	for spelling, plain := range map[string]string{
		".SSH": ".ssh", ".ſſh": ".ssh", ".ßh": ".ssh", ".\u212Aube": ".kube", "conﬁg": "config", ".g\u200cit": ".git", "Jose\u0301": "josé", "é\xffA": "é\xffa",
	} {
		if Fold(spelling) != Fold(plain) {
			t.Errorf("%q and %q fold to %q and %q", spelling, plain, Fold(spelling), Fold(plain))
		}
	}
	if Fold("josé") == Fold("jose") {
		t.Error("an accent was lost")
	}
}

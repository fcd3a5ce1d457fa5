package locale

var chinese = map[string]string{}

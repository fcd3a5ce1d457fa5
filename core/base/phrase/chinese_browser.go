package phrase

import "sync"

// chineseInBrowser continues [chinese] with what only the browser app says.
var chineseInBrowser = sync.OnceValue(func() map[string]string {
	return map[string]string{ //nolint:gosec // These are labels, not credentials.
		// Access.
		"This host name is not trusted; start the app with --trusted-host.": "此主机名不受信任；请在启动时加上 --trusted-host。",

		"Another site may not use this app; open its link yourself.": "其他网站不能使用本应用；请自己打开它的链接。",

		"Open the link that is printed in your terminal. Each run has a new one.": "请打开终端里显示的链接。每次运行的链接都不同。",

		"Until you quit, whoever has this link can act as you in this session:": "在你退出之前，持有此链接的人都能以你的身份操作本会话：",

		"This chat cannot be shown in a browser": "此对话无法在浏览器中显示",
		"Follow this session in a browser too":   "同时在浏览器中查看本会话",
		"This app needs JavaScript.":             "本应用需要 JavaScript。",
		"API key":                                "API 密钥",
		"Get a key":                              "获取密钥",
		"The key could not be checked":           "无法验证密钥",
		"Save it anyway":                         "仍然保存",

		"It is kept on this machine, and sent only to that address.": "密钥保存在本机，只会发往该地址。",

		// What can go wrong.
		"A message can hold %d MB. Send fewer images, or smaller ones.": "一条消息最多 %d MB。请减少图片，或换用较小的图片。",

		"This session belongs to the terminal; do that there.":  "本会话属于终端；请在那里操作。",
		"/%s takes nothing after it here.":                      "在这里，/%s 后面不能带内容。",
		"Still running: %s; wait, or use /stop":                 "仍在运行：%s；请等待，或使用 /stop",
		"This session has no such subagent.":                    "本会话没有这个子代理。",
		"Choose or write an answer to: %s":                      "请选择或填写回答：%s",
		"Only a prompt can be queued; send this to run it now.": "只有提示词可以排队；直接发送即可立即执行。",
		"Your message is still being sent…":                     "消息仍在发送中…",
		"There is nothing to send.":                             "没有可发送的内容。",
		"Give a command after the !, as in !git status":         "请在 ! 后面写命令，例如 !git status",
		"To go on there, enter /resume %s in the terminal.":     "要在那里继续，请在终端输入 /resume %s。",
		"A subagent takes only text.":                           "子代理只接受文字。",
		"The agent has read that already.":                      "代理已经读过这条消息了。",
		"That is no longer here; reload the page.":              "该内容已不存在；请刷新页面。",
		"The terminal has left this session.":                   "终端已离开本会话。",
		"The connection is lost. Trying again…":                 "连接已断开，正在重试…",

		"There is no command /%s. A space before it sends it as text.": "没有 /%s 这个命令。在前面加空格可作为文字发送。",

		"This session was closed, so that it can be used elsewhere.": "本会话已关闭，以便在别处使用。",

		"The folder %s is gone. Restore it, or start a session in another.": "文件夹 %s 已不存在。请恢复它，或在其他文件夹中开始会话。",

		"There is no such session. It was deleted, or nothing had been said in it.": "没有这个会话。它已被删除，或者还没有任何内容。",

		"This session is open in another process. Leave it there, or use /web there.": "本会话已在另一个进程中打开。请先在那里退出，或在那里使用 /web。",

		"The app did not answer. Check that it is still running.": "应用没有响应。请确认它仍在运行。",

		"Only images can be attached. Name other files with an @.": "只能附加图片。其他文件请用 @ 引用。",

		// Sessions.
		"Sessions":                           "会话",
		"Hide the sessions":                  "收起会话列表",
		"New session":                        "新会话",
		"New session in %s":                  "在 %s 中新建会话",
		"Search sessions":                    "搜索会话",
		"No session matches.":                "没有匹配的会话。",
		"Your sessions will be listed here.": "你的会话会显示在这里。",
		"Show more":                          "显示更多",
		"Choose a folder":                    "选择文件夹",
		"Go":                                 "前往",
		"Up one folder":                      "上一级",
		"Recent":                             "最近",
		"More":                               "更多",
		"Rename":                             "重命名",
		"Fork":                               "创建副本",
		"Save as Markdown":                   "保存为 Markdown",
		"Status and cost":                    "状态与费用",
		"Commands and keys":                  "命令与快捷键",
		"Close, to use it elsewhere":         "关闭，以便在别处使用",
		"Delete":                             "删除",

		// The transcript.
		"Conversation":            "对话",
		"You":                     "你",
		"Image":                   "图片",
		"Attached":                "已附加",
		"Thinking":                "思考中",
		"Thought %s":              "思考了 %s",
		"Thought":                 "思考过程",
		"See its work":            "查看它的工作",
		"Back to the session":     "返回会话",
		"failed":                  "失败",
		"%d found":                "找到 %d 项",
		"No output":               "没有输出",
		"… %d more lines":         "… 另有 %d 行",
		"Copy the reply":          "复制回复",
		"Copied":                  "已复制",
		"Show earlier messages":   "显示更早的消息",
		"Go to the end":           "回到底部",
		"Trying again (retry %d)": "正在重试（第 %d 次）",
		"Preparing a call":        "正在准备调用",

		// The composer, and requests.
		"What shall we work on?":    "今天做点什么？",
		"Message":                   "消息",
		"Suggestions":               "建议",
		"Attach images":             "附加图片",
		"Remove":                    "移除",
		"Queue":                     "排队",
		"Stop":                      "停止",
		"Send":                      "发送",
		"Next step":                 "下一步",
		"Next turn":                 "下一轮",
		"Take back":                 "撤回",
		"queue for the next turn":   "排队到下一轮",
		"stop the turn":             "停止本轮",
		"name a file":               "引用文件",
		"network":                   "可联网",
		"Workspace write":           "可写工作区",
		"Read only":                 "只读",
		"Ask before edits":          "修改前询问",
		"Full access":               "完全访问",
		"Or say what to do instead": "或者说明该怎么做",
		"No":                        "拒绝",
		"Reply":                     "回复",
		"Answer":                    "回答",
		"Decline":                   "不回答",
		"Not now":                   "暂时不要",

		"Ask anything. / for commands, @ for files":     "输入问题。/ 选择命令，@ 引用文件",
		"This runs in your shell, outside the sandbox.": "这条命令会在你的 shell 中运行，不受沙箱限制。",
		"Changes nothing until you approve a plan":      "在你批准计划之前不做任何改动",

		// Changes, and going back.
		"Changes":                       "改动",
		"Edit the plan":                 "编辑计划",
		"Approve it as edited":          "按修改后的内容批准",
		"Run in the background":         "转到后台运行",
		"Usage":                         "用量",
		"Last turn":                     "上一轮",
		"No file has changed.":          "没有文件被改动。",
		"Its lines cannot be compared.": "无法逐行比较。",
		"Rewind":                        "回退",
		"Go back to before a turn":      "回退到某一轮之前",
		"Go back to before this":        "回退到这条消息之前",
		"Go back":                       "回退",
		"There is no turn yet.":         "还没有任何一轮对话。",
		"Edit and send again":           "编辑并重新发送",
		"Send again":                    "重新发送",

		// Dialogs.
		"Close":      "关闭",
		"Save":       "保存",
		"Cancel":     "取消",
		"Try again":  "重试",
		"Appearance": "外观",
		"Automatic":  "自动",
		"Light":      "浅色",
		"Dark":       "深色",
		"Language":   "语言",

		"Notify me when a session waits or is done": "会话等待我或完成时通知我",
	}
})

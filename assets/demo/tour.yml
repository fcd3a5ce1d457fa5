# The tour of `deepseek demo`; docs/demo.md has the format. Before any reply
# that reports a result stands one that stops the tour if the result differs.
- paceMs: 110
  reasoning: I should see the failure for myself before I change anything. First a plan, then the code and its callers.
  text: This is a scripted tour. My words were written in advance, but every tool call is real.
  calls:
    - name: todo_write
      arguments:
        todos:
          - {content: Reproduce the failure, status: in_progress}
          - {content: Fix it and run the tests again, status: pending}
    - name: grep
      arguments: {pattern: duration}
    - name: read
      arguments: {file_path: duration.sh}
    - name: read
      arguments: {file_path: test.sh}

- &stop
  unless: 'minutes=\$\(\(total / 60\)\)'
  end: true
  text: |
    The scripted tour stops here: the last step was refused, was interrupted, or did not go as the script expects. A real model would adapt, but a script cannot.

    Run `deepseek demo` to start again, or `deepseek` in a project of your own.
- paceMs: 110
  text: The function is short. I'll run its tests to see which cases break.
  calls: [&test {name: bash, arguments: {command: bash test.sh, description: Run the tests}}]

- {<<: *stop, unless: '2 passed, 2 failed'}
- paceMs: 110
  reasoning: Both failures are an hour or more. 3725 seconds hold 62 minutes, but 60 of those are already shown as the hour.
  text: The minutes still include the whole hours, so they need to wrap at 60.
  calls:
    - name: edit
      arguments: {file_path: duration.sh, old_string: total / 60)), new_string: total / 60 % 60))}

- {<<: *stop, unless: null, when: '^Error'}
- paceMs: 110
  text: Now the same tests again.
  calls:
    - name: todo_write
      arguments:
        todos:
          - {content: Reproduce the failure, status: completed}
          - {content: Fix it and run the tests again, status: in_progress}
    - *test

- {<<: *stop, unless: '4 passed, 0 failed'}
- paceMs: 110
  text: All four pass. Last, I'll try to write outside the project, in a scratch folder that stands for the rest of your disk.
  calls:
    - name: todo_write
      arguments:
        todos:
          - {content: Reproduce the failure, status: completed}
          - {content: Fix it and run the tests again, status: completed}
    - name: bash
      arguments: {command: echo hello > ../outside/note.txt, description: Write outside the project}

- when: '\[sandbox: file access denied'
  end: true
  paceMs: 65
  text: |
    The sandbox refused that write. A real model would have to ask you first.

    ## Fixed

    `duration` counted each hour twice, once as an hour and again as 60 minutes. **All 4 tests pass** with this line:

    ```bash
    local minutes=$((total / 60 % 60))
    ```

    ## Start for real

    That was a script; in a terminal, **Ctrl+O** and then Enter shows all its output and reasoning. To work with a model, get a key at https://platform.deepseek.com/api_keys, leave the demo, and run `deepseek` in your project.
- end: true
  paceMs: 65
  text: |
    That step did not show a sandbox at work. Where there is no sandbox, each command needs your approval instead.

    ## Fixed

    `duration` counted each hour twice, once as an hour and again as 60 minutes. **All 4 tests pass** with this line:

    ```bash
    local minutes=$((total / 60 % 60))
    ```

    ## Start for real

    That was a script; in a terminal, **Ctrl+O** and then Enter shows all its output and reasoning. To work with a model, get a key at https://platform.deepseek.com/api_keys, leave the demo, and run `deepseek` in your project.

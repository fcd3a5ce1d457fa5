# Runs the orders on the channel, or else the one on standard input. This text
# goes on a command line, so it has no double quotes. Its state is a constant,
# and it calls no command by a name that another could take.
$ProgressPreference = 'SilentlyContinue'
$OutputEncoding = [Text.UTF8Encoding]::new($false)
[Console]::OutputEncoding = $OutputEncoding
Set-Variable __dsh -Option Constant -Value @{
    Print = Get-Command Out-Default -CommandType Cmdlet
    Channel = $null
}
if ($env:DSH_CHANNEL) {
    $__dsh.Channel = [IO.FileStream]::new([Microsoft.Win32.SafeHandles.SafeFileHandle]::new([IntPtr][long]$env:DSH_CHANNEL, $true), 'ReadWrite', 1)
    $__dsh.Orders = [IO.StreamReader]::new($__dsh.Channel)
    $env:DSH_CHANNEL = $null
} else {
    $__dsh.Orders = [IO.StreamReader]::new([Console]::OpenStandardInput())
}

while ($__dsh.Order = $__dsh.Orders.ReadLine()) {
    $__dsh.Id, $__dsh.Text = $__dsh.Order.Split(' ')
    $__dsh.Text = [Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($__dsh.Text))
    $__dsh.Ok, $__dsh.Exited = $true, $true
    $__dsh.OldCode = $ExecutionContext.SessionState.PSVariable.GetValue('LASTEXITCODE', 0)
    $__dsh.Error = if ($Error.Count) { $Error[0] }

    # In a pipeline of its own, errors act as they do at a prompt, and not as in a try block.
    $__dsh.Pipeline = [powershell]::Create('CurrentRunspace')
    try {
        $__dsh.Block = [scriptblock]::Create($__dsh.Text)
        if ($__dsh.Block.Ast.EndBlock.Unnamed) {
            $__dsh.Block = [scriptblock]::Create($__dsh.Text + [char]10 + [char]10 + '$__dsh.Ok = $?')
        }
        $__dsh.Pipeline.AddScript('do { . $__dsh.Block } while ($false); $__dsh.Exited = $false').Commands.Commands[0].MergeMyResults('Error', 'Output')
        $null = $__dsh.Pipeline.AddCommand($__dsh.Print).Invoke()
    } catch {
        $__dsh.Ok, $__dsh.Exited, $__dsh.Cause = $false, $false, $_.Exception.InnerException
        $Host.UI.WriteErrorLine($(if ($__dsh.Cause) { $__dsh.Cause.Message } else { $_.Exception.Message }))
    }
    $__dsh.Pipeline.Dispose()
    $__dsh.Code = $ExecutionContext.SessionState.PSVariable.GetValue('LASTEXITCODE', 0)
    if ($__dsh.Exited) { exit $__dsh.Code }

    # A program's exit code outlives it, so a new error beside an old code counts as 1.
    $__dsh.Stale = $__dsh.Code -eq $__dsh.OldCode -and $Error.Count -and -not [object]::ReferenceEquals($Error[0], $__dsh.Error)
    $__dsh.Status = if ($__dsh.Ok) { 0 } elseif ($__dsh.Stale -or -not $__dsh.Code) { 1 } else { $__dsh.Code }
    if (-not $__dsh.Channel) { exit $__dsh.Status }
    $__dsh.Reply = [Text.Encoding]::ASCII.GetBytes($__dsh.Id + $__dsh.Status + '.: ')
    $__dsh.Channel.Write($__dsh.Reply, 0, $__dsh.Reply.Length)
    $__dsh.Channel.Flush()
}

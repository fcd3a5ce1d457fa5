package sandbox

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
)

// listeners returns the addresses that are served on this process's loopback, by their sockets' inodes.
func listeners() map[uint64]netip.AddrPort {
	const localField, stateField, inodeField, listening = 1, 3, 9, "0A"
	servers := map[uint64]netip.AddrPort{}
	four, _ := os.ReadFile("/proc/self/net/tcp")
	six, _ := os.ReadFile("/proc/self/net/tcp6") // The kernel may have no IPv6.
	for line := range strings.Lines(string(four) + string(six)) {
		fields := strings.Fields(line)
		if len(fields) <= inodeField || fields[stateField] != listening {
			continue
		}
		var raw []byte
		var port uint16
		if _, err := fmt.Sscanf(fields[localField], "%x:%x", &raw, &port); err != nil {
			continue
		}
		for word := range slices.Chunk(raw, 4) {
			binary.NativeEndian.PutUint32(word, binary.BigEndian.Uint32(word))
		}
		host, _ := netip.AddrFromSlice(raw)
		inode, _ := strconv.ParseUint(fields[inodeField], 10, 64)
		if server := meant(netip.AddrPortFrom(host, port)); server.Addr().IsLoopback() {
			servers[inode] = server
		}
	}
	return servers
}

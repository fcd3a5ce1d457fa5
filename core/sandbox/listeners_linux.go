package sandbox

import (
	"encoding/binary"
	"net/netip"
	"syscall"

	"golang.org/x/sys/unix"
)

// The messages of sock_diag(7), which is asked about listeners alone. Reading
// /proc/net/tcp walks the machine's table of connections, and takes milliseconds.
type (
	socketID struct {
		Port, _ [2]byte
		Host, _ [16]byte
		Device  uint32
		Cookie  int64
	}
	socketQuery struct {
		unix.NlMsghdr
		Family, Protocol uint8
		_                [2]byte
		States           uint32
		socketID
	}
	socketReport struct {
		Family uint8
		_      [3]byte
		socketID
		_     [16]byte
		Inode uint32
	}
)

// listeners returns the addresses that are served on this process's loopback, by their sockets' inodes.
func listeners() map[uint64]netip.AddrPort {
	const listening = 1 << unix.BPF_TCP_LISTEN
	servers := map[uint64]netip.AddrPort{}
	for _, family := range []uint8{unix.AF_INET, unix.AF_INET6} {
		for _, found := range (socketQuery{Family: family, States: listening}).send(unix.NLM_F_DUMP) {
			host := netip.AddrFrom16(found.Host)
			if family == unix.AF_INET {
				host = netip.AddrFrom4([4]byte(found.Host[:]))
			}
			server := meant(netip.AddrPortFrom(host, binary.BigEndian.Uint16(found.Port[:])))
			if server.Addr().IsLoopback() {
				servers[uint64(found.Inode)] = server
			}
		}
	}
	return servers
}

// listenerAt returns the inode of the socket that would take a connection, or 0 for none.
func listenerAt(host netip.Addr, port uint16) uint64 {
	const anyCookie = -1
	query := socketQuery{Family: unix.AF_INET6, socketID: socketID{Device: loopbackIndex, Cookie: anyCookie}}
	if host.Is4() {
		query.Family = unix.AF_INET
	}
	copy(query.Host[:], host.AsSlice())
	binary.BigEndian.PutUint16(query.Port[:], port)
	if found := query.send(0); len(found) > 0 {
		return uint64(found[0].Inode)
	}
	return 0
}

// send returns the TCP sockets that the kernel reports. What it cannot report counts as absent.
func (q socketQuery) send(flags uint16) (found []socketReport) {
	kernel, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil
	}
	defer unix.Close(kernel)
	q.Protocol = unix.IPPROTO_TCP
	q.Type, q.Flags = unix.SOCK_DIAG_BY_FAMILY, unix.NLM_F_REQUEST|flags
	q.Len = uint32(binary.Size(q))
	request, _ := binary.Append(nil, binary.NativeEndian, q) // Its size is fixed.
	if _, err := unix.Write(kernel, request); err != nil {
		return nil
	}
	buffer := make([]byte, 8<<10) // The kernel sends no more at once to a reader that has not offered more.
	for {
		size, err := unix.Read(kernel, buffer)
		if err != nil {
			return found
		}
		messages, _ := syscall.ParseNetlinkMessage(buffer[:size])
		for _, message := range messages {
			var report socketReport
			_, err := binary.Decode(message.Data, binary.NativeEndian, &report)
			if err != nil || message.Header.Type != unix.SOCK_DIAG_BY_FAMILY { // the end of a list, or an error
				return found
			}
			found = append(found, report)
		}
		if flags&unix.NLM_F_DUMP == 0 || len(messages) == 0 {
			return found
		}
	}
}

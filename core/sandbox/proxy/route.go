package proxy

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"time"
)

// A route is the way to a destination that has been allowed.
type route struct {
	to        Host
	upstream  *url.URL         // the user's proxy, if it goes through one
	addresses []netip.AddrPort // otherwise the only ones that may be dialled
	dial      func(ctx context.Context, network, address string) (net.Conn, error)
}

// route judges a destination, and asks the user about it if need be.
// The scheme chooses among the user's proxies.
func (v *visit) route(ctx context.Context, scheme string, to Host) (route, error) {
	c, world := v.Client, v.proxy.world
	r := route{to: to, addresses: to.Loopback(), dial: world.dial}
	if r.addresses != nil { // The program ignores NO_PROXY, and gets what it would have without us.
		r.dial = v.door.Inside
		return r, nil
	}
	have, err := c.admit(ctx, to)
	if err != nil {
		return r, err
	}
	r.upstream, err = world.upstream(&http.Request{URL: &url.URL{Scheme: scheme, Host: to.String()}})
	if err != nil {
		return r, c.fail(ctx, Failure{To: to, Err: err})
	}
	if r.upstream != nil && have > internet {
		return r, nil // The user's proxy decides where the name leads, which we may have no way to know.
	}
	found, err := world.resolve(ctx, to, r.upstream != nil)
	if err != nil {
		return r, c.fail(ctx, Failure{To: to, Err: err})
	}
	if found, err = c.screen(ctx, to, have, found); err != nil {
		return r, err
	}
	for _, address := range found {
		r.addresses = append(r.addresses, netip.AddrPortFrom(address, to.Port))
	}
	return r, nil
}

// admit judges a destination by its name alone, and returns how far its grant reaches.
func (c *Client) admit(ctx context.Context, to Host) (reach, error) {
	c.mu.Lock()
	c.used = true
	c.mu.Unlock()
	if err := c.currentJudge().Forbids(to); err != nil {
		return nowhere, c.fail(ctx, Failure{To: to.Usual(), Refused: true, Err: err})
	}
	if have := reachOf(c.Grants(), to); have > nowhere {
		return have, nil
	}
	question := Question{Grant: to.Usual()}
	if address := to.address(); address.IsValid() {
		if need := needed(address, c.proxy.world.own()); need > internet {
			question.Caution = "the address is on " + need.describe()
		}
	}
	if err := c.ask(ctx, to, internet, question); err != nil {
		return nowhere, err
	}
	return max(reachOf(c.Grants(), to), internet), nil
}

// resolve returns a destination's addresses. Behind a proxy they are only
// checked, and the lookup may well fail or hang, so then it can return none.
func (w world) resolve(ctx context.Context, to Host, proxied bool) ([]netip.Addr, error) {
	if address := to.address(); address.IsValid() {
		return []netip.Addr{address}, nil
	}
	if proxied {
		ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		found, _ := w.lookUp(ctx, "ip", to.Name)
		return found, nil
	}
	found, err := w.lookUp(ctx, "ip", to.Name)
	if failure, failed := errors.AsType[*net.DNSError](err); failed {
		err = errors.New(failure.Err) // The rest names the user's resolver.
	}
	return found, err
}

// screen returns the addresses that are within reach. If none is, it asks for a more exact grant.
func (c *Client) screen(ctx context.Context, to Host, have reach, found []netip.Addr) ([]netip.Addr, error) {
	if have == machine || len(found) == 0 {
		return found, nil
	}
	own := c.proxy.world.own()
	within := func(limit reach) []netip.Addr {
		return slices.DeleteFunc(slices.Clone(found), func(a netip.Addr) bool { return needed(a, own) > limit })
	}
	if open := within(have); len(open) > 0 {
		return open, nil
	}
	need, grant := private, to.Usual()
	if len(within(private)) == 0 {
		need, grant = machine, to
	}
	open := within(need)
	caution := fmt.Sprintf("it leads to %s, on %s", open[0].Unmap(), need.describe())
	return open, c.ask(ctx, to, need, Question{Grant: grant, Caution: caution})
}

// unreachable notes that a route led nowhere. What happens on the sandbox's own loopback is no news.
func (c *Client) unreachable(ctx context.Context, r route, err error) error {
	if r.to.Loopback() != nil {
		return err
	}
	return c.fail(ctx, Failure{To: r.to, Err: err})
}

// Exceptions and a coroutine, with no library, so that any triple can compile it.
namespace std
{
template <class Result, class...> struct coroutine_traits {
    using promise_type = typename Result::promise_type;
};
template <class Promise = void> struct coroutine_handle {
    void *frame;
    static coroutine_handle from_address(void *address) noexcept { return {address}; }
    operator coroutine_handle<>() const noexcept { return {frame}; }
};
} // namespace std

int step(int);

struct Guard {
    ~Guard();
};

template <class Error> int attempt(int count)
{
    int total = 0;
    for (int i = 0; i < count; i++) {
        try {
            Guard guard;
            total += step(i);
        } catch (const Error &) {
            total--;
        } catch (...) {
            throw;
        }
    }
    return total;
}

int both(int count)
{
    if (count < 0)
        throw count;
    return attempt<int>(count) + attempt<double>(count);
}

struct Suspend {
    bool await_ready() const noexcept { return false; }
    void await_suspend(std::coroutine_handle<>) const noexcept {}
    void await_resume() const noexcept {}
};

struct Generator {
    struct promise_type {
        Generator get_return_object() { return {}; }
        Suspend initial_suspend() { return {}; }
        Suspend final_suspend() noexcept { return {}; }
        Suspend yield_value(int) { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
};

Generator steps(int count)
{
    for (int i = 0; i < count; i++)
        co_yield step(i);
}

/* The part of the module "sitepolicy" that deals with times, sizes and the calendar. */
#include <string.h>

#include "lib/lua/host.h"

static const struct record_type date_type = {
    .what = "a date",
    .fields = {"timestamp", "year", "month", "day", "weekday", "hour", "minute", "date", "clock"}};

static int parse(lua_State *L, bool (*parser)(const char *, int64_t *), const char *wanted)
{
    const char *text = check_string(L, 1);
    int64_t figure;
    sandbox_hold(L);
    bool parsed = parser(text, &figure);
    sandbox_release(L);
    if (!parsed)
        return luaL_error(L, "\"%s\" is not %s.", text, wanted);
    push_figure(L, figure);
    return 1;
}

static int api_minutes(lua_State *L)
{
    return parse(L, parse_time, "a time. Write it as sbatch does, such as \"4:00:00\" or \"3-0\"");
}

static int api_megabytes(lua_State *L)
{
    return parse(L, parse_size, "a size. Write it as sbatch does, such as \"500M\" or \"4G\"");
}

static int format(lua_State *L, struct shown (*show)(int64_t))
{
    int64_t figure;
    luaL_argexpected(L, to_figure(L, 1, &figure), 1, "whole number from 0 up");
    sandbox_hold(L);
    struct shown shown = show(figure);
    sandbox_release(L);
    lua_pushstring(L, shown.text);
    return 1;
}

static int api_format_time(lua_State *L)
{
    return format(L, show_time);
}

static int api_format_size(lua_State *L)
{
    return format(L, show_size);
}

static int api_date(lua_State *L)
{
    static const char *const weekdays[] = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};
    time_t at;
    if (lua_isnoneornil(L, 1))
        at = current_call(L)->context->now;
    else
        at = luaL_checkinteger(L, 1);
    luaL_argcheck(L, at >= 0 && at <= INSTANT_MAX, 1, "not between the years 1970 and 9000");
    GTimeZone *zone = host_of(L)->policy->zone;

    sandbox_hold(L);
    struct shown shown = show_instant(zone, at);
    GDateTime *utc = g_date_time_new_from_unix_utc(at);
    GDateTime *local = g_date_time_to_timezone(utc, zone);
    int year, month, day;
    g_date_time_get_ymd(local, &year, &month, &day);
    int weekday = g_date_time_get_day_of_week(local);
    int hour = g_date_time_get_hour(local);
    int minute = g_date_time_get_minute(local);
    g_date_time_unref(local);
    g_date_time_unref(utc);
    sandbox_release(L);

    push_record(L, &date_type);
    put_figure(L, "timestamp", at);
    put_figure(L, "year", year);
    put_figure(L, "month", month);
    put_figure(L, "day", day);
    put_text(L, "weekday", weekdays[weekday - 1]);
    put_figure(L, "hour", hour);
    put_figure(L, "minute", minute);
    shown.text[strlen("2027-01-01")] = shown.text[strlen("2027-01-01T00:00")] = '\0';
    put_text(L, "date", shown.text);
    put_text(L, "clock", shown.text + strlen("2027-01-01T"));
    return 1;
}

static int api_timestamp(lua_State *L)
{
    const char *text = check_string(L, 1);
    time_t at;
    sandbox_hold(L);
    bool parsed = parse_instant(host_of(L)->policy->zone, text, &at);
    sandbox_release(L);
    if (!parsed)
        return luaL_error(L, "\"%s\" is not a date. Write \"2027-01-15\" or \"2027-01-15 08:00\".",
                          text);
    lua_pushinteger(L, at);
    return 1;
}

const luaL_Reg api_time[] = {
    {"time", api_minutes},
    {"size", api_megabytes},
    {"format_time", api_format_time},
    {"format_size", api_format_size},
    {"date", api_date},
    {"timestamp", api_timestamp},
    {0},
};

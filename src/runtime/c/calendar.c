// Dates and times of day, in the "C" locale. The local time zone is UTC.

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "services.h"

enum { seconds_in_day = 86400 };

static long divided_down(long top, long bottom) { return top / bottom - (top % bottom < 0); }

/// The days from the start of 1970 to that of a month. Month 0 is January, and 12 is the next.
static long days_before(long year, long month) {
  // With years that start in March, a leap day is the last of its year.
  const long months = year * 12 + month - 2;
  const long years = divided_down(months, 12);
  const long leap_days = divided_down(years, 4) - divided_down(years, 100) + divided_down(years, 400);
  return years * 365 + leap_days + ((months - years * 12) * 153 + 2) / 5 - 719468;
}

struct tm* gmtime_r(const time_t* time, struct tm* parts) {
  const long days = divided_down(*time, seconds_in_day);
  const int seconds = (int)((*time % seconds_in_day + seconds_in_day) % seconds_in_day);
  // 400 years have 146097 days, so this is at most two years late.
  long year = 1971 + divided_down(days * 400, 146097);
  while (days_before(year, 0) > days) year--;
  if (year - 1900 < INT_MIN || year - 1900 > INT_MAX) {
    errno = EOVERFLOW;
    return NULL;
  }
  int month = 0;
  while (days_before(year, month + 1) <= days) month++;
  *parts = (struct tm){.tm_sec = seconds % 60,
                       .tm_min = seconds / 60 % 60,
                       .tm_hour = seconds / 3600,
                       .tm_mday = (int)(days - days_before(year, month)) + 1,
                       .tm_mon = month,
                       .tm_year = (int)(year - 1900),
                       .tm_wday = (int)((days % 7 + 11) % 7),
                       .tm_yday = (int)(days - days_before(year, 0)),
                       .tm_zone = "UTC"};
  return parts;
}

time_t timegm(struct tm* parts) {
  const long days = days_before(parts->tm_year + 1900L, parts->tm_mon) + parts->tm_mday - 1;
  const time_t time = days * seconds_in_day + parts->tm_hour * 3600L + parts->tm_min * 60L + parts->tm_sec;
  return gmtime_r(&time, parts) ? time : -1;
}

struct tm* localtime_r(const time_t* time, struct tm* parts) {
  return gmtime_r(time, parts);
}
time_t mktime(struct tm* parts) { return timegm(parts); }
void tzset(void) {}

/// The conversions that stand for several others.
static const char* time_pattern(char conversion) {
  static const char names[] = "cDFrRTxX";
  static const char* const patterns[] = {"%a %b %e %T %Y", "%m/%d/%y", "%Y-%m-%d", "%I:%M:%S %p",
                                         "%H:%M",          "%H:%M:%S", "%D",       "%T"};
  const char* name = memchr(names, conversion, sizeof names - 1);
  return name ? patterns[name - names] : NULL;
}

static int format_time_part(char* text, size_t room, char conversion, const struct tm* parts) {
  static const char* const days[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                     "Thursday", "Friday", "Saturday"};
  static const char* const months[] = {"January", "February", "March",     "April",   "May",      "June",
                                       "July",    "August",   "September", "October", "November", "December"};
  switch (conversion) {
    case 'a':
      return snprintf(text, room, "%.3s", days[parts->tm_wday]);
    case 'A':
      return snprintf(text, room, "%s", days[parts->tm_wday]);
    case 'b':
    case 'h':
      return snprintf(text, room, "%.3s", months[parts->tm_mon]);
    case 'B':
      return snprintf(text, room, "%s", months[parts->tm_mon]);
    case 'd':
      return snprintf(text, room, "%02d", parts->tm_mday);
    case 'e':
      return snprintf(text, room, "%2d", parts->tm_mday);
    case 'H':
      return snprintf(text, room, "%02d", parts->tm_hour);
    case 'I':
      return snprintf(text, room, "%02d", (parts->tm_hour + 11) % 12 + 1);
    case 'j':
      return snprintf(text, room, "%03d", parts->tm_yday + 1);
    case 'm':
      return snprintf(text, room, "%02d", parts->tm_mon + 1);
    case 'M':
      return snprintf(text, room, "%02d", parts->tm_min);
    case 'n':
      return snprintf(text, room, "\n");
    case 'p':
      return snprintf(text, room, parts->tm_hour < 12 ? "AM" : "PM");
    case 'S':
      return snprintf(text, room, "%02d", parts->tm_sec);
    case 't':
      return snprintf(text, room, "\t");
    case 'u':
      return snprintf(text, room, "%d", (parts->tm_wday + 6) % 7 + 1);
    case 'w':
      return snprintf(text, room, "%d", parts->tm_wday);
    case 'y':
      return snprintf(text, room, "%02d", (parts->tm_year % 100 + 100) % 100);
    case 'Y':
      return snprintf(text, room, "%ld", parts->tm_year + 1900L);
    case 'z':
      return snprintf(text, room, "+0000");
    case 'Z':
      return snprintf(text, room, "UTC");
    case '%':
      return snprintf(text, room, "%%");
    default: {
      const char name[] = {'%', conversion, 0};
      fenceline_refuse("strftime does not support the conversion ", name);
    }
  }
}

size_t strftime(char* text, size_t room, const char* format, const struct tm* parts) {
  size_t length = 0;
  for (; *format && length < room; format++) {
    if (*format != '%') {
      text[length++] = *format;
    } else if (time_pattern(*++format)) {
      const size_t added = strftime(text + length, room - length, time_pattern(*format), parts);
      length = added == 0 ? room : length + added;
    } else {
      length += format_time_part(text + length, room - length, *format, parts);
    }
  }
  if (length >= room) return 0;
  text[length] = 0;
  return length;
}

enum { time_text_size = 26 };

char* asctime_r(const struct tm* parts, char* text) {
  return strftime(text, time_text_size, "%c\n", parts) != 0 ? text : NULL;
}

char* ctime_r(const time_t* time, char* text) {
  struct tm parts;
  return gmtime_r(time, &parts) ? asctime_r(&parts, text) : NULL;
}

// These share their results among all threads, as the standard allows. So two calls can race.
static struct tm shared_time_parts;
static char shared_time_text[time_text_size];

struct tm* gmtime(const time_t* time) {
  return gmtime_r(time, &shared_time_parts);
}
struct tm* localtime(const time_t* time) {
  return gmtime(time);
}
char* asctime(const struct tm* parts) { return asctime_r(parts, shared_time_text); }
char* ctime(const time_t* time) { return gmtime(time) ? asctime(&shared_time_parts) : NULL; }
